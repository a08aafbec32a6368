title: The mean field in the plane
description: Noiseless densities from a mesh of 240 × 240 intervals, observed on coarser ones.
problem: {family: mean_field, dimension: 2, scoring: pointwise}
sweep:
  model: [cubic, opinion]
  loss: [self_test, strong]
  intervals: [20, 30, 40, 60, 80]
replicates: 1
regularizers: [dartr, h1, adaptive]
selectors: [pilot, oracle]
figures: [error, estimates]
leaderboard: false
