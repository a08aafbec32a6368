title: Mesh size and number of input functions
description: The nonlocal operator at a fixed noise level in each observation.
problem: {family: operator, kind: nonlocal, nsr: 0.1}
sweep:
  dx: [0.05, 0.025, 0.0125, 0.00625]
  functions: [3, 12, 48]
replicates: 20
regularizers: [l2rho, dartr, h1]
selectors: [likelihood, oracle]
figures: [error]
leaderboard: false
