title: Kernels of mean-field equations
description: The default study `mean_field`, at the size for a paper.
problem: {family: mean_field}
sweep:
  loss: [self_test, strong]
  model: [cubic, opinion, attraction_repulsion]
  intervals: [100, 150, 200, 300, 500, 600, 1000, 1500]
replicates: 1
regularizers: [dartr, h1, adaptive]
selectors: [lcurve-range, quasi-optimality, likelihood, pilot, oracle]
