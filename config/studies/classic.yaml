title: The eight standard problems
description: The default, beside the three classical norms under the usual rules.
problem: {family: classic, n: 64}
sweep:
  name: [shaw, gravity, foxgood, heat, baart, phillips, deriv2, wing]
  nsr: [1e-1, 1e-2, 1e-3, 1e-4]
replicates: 50
regularizers: [adaptive, l2, l2rho, dartr]
selectors: [likelihood, gcv, pilot, lcurve]
figures: [error, estimates]
leaderboard: false
