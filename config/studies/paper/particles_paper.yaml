title: Kernels of particle systems
description: The default study `particles`, at the size for a paper.
problem: {family: particles, basis: hats, intervals: 60}
sweep:
  model: [opinion, lennard_jones, smooth]
  trajectories: [64, 256, 1024, 4096]
replicates: 50
regularizers: [l2rho, dartr, h1, adaptive]
selectors: [likelihood, cv, oracle]
