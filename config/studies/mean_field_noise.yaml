title: Noise on the density
description: The noise enters the regressors as well as the target.
problem: {family: mean_field, model: opinion, intervals: 200}
sweep:
  loss: [self_test, strong]
  nsr: [3e-2, 1e-2, 3e-3, 1e-3]
replicates: 5
regularizers: [dartr, h1, adaptive]
selectors: [likelihood, lcurve-range, oracle]
figures: [error, estimates]
leaderboard: false
