title: Rates in the number of trajectories
description: The default study `particles_rates`, at the size for a paper.
problem: {family: particles, model: smooth, folds: 1}
sweep:
  setting:
    truth-in-basis: {kernel: r, basis: hats, intervals: 8}
    growing-cells: {basis: cells, intervals: 4, growth: 0.3333333333333333}
  trajectories: [256, 1024, 4096, 16384, 65536]
replicates: 100
regularizers: [{name: l2rho, lam: 0, label: least-squares}]
selectors: [oracle]
leaderboard: false
