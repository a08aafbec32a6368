title: Kernels of mean-field equations
description: >-
  Noiseless densities from a mesh of 3000 intervals, observed on coarser ones. Estimates are
  scored as cell averages.
problem: {family: mean_field}
sweep:
  loss: [self_test, strong]
  model: [cubic, opinion, attraction_repulsion]
  intervals: [100, 200, 300, 600]
replicates: 1
regularizers: [dartr, h1, adaptive]
selectors: [lcurve-range, likelihood, pilot, oracle]
figures: [error, data, estimates]
leaderboard: false
