title: The kernel of a nonlocal wave equation
description: Ten snapshots of free waves on a circle, with noise on their accelerations.
problem: {family: wave}
sweep:
  nsr: [1e-1, 3e-2, 1e-2]
replicates: 20
regularizers: [l2rho, dartr, h1, adaptive]
selectors: [pilot, oracle]
figures: [error, data, estimates]
leaderboard: false
