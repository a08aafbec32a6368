title: Kernels of particle systems
description: Opinion dynamics, Lennard-Jones and a smooth kernel, on 60 hat intervals.
problem: {family: particles, basis: hats, intervals: 60}
sweep:
  model: [opinion, lennard_jones, smooth]
  trajectories: [64, 256, 1024]
replicates: 6
regularizers: [l2rho, dartr, h1, adaptive]
selectors: [likelihood, cv, oracle]
figures: [error, data, estimates]
leaderboard: false
