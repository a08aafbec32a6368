title: Mean-field kernels on splines
description: The self-test loss on cubic splines, as the authors use them.
problem: {family: mean_field, basis: splines, basis_intervals: 30}
sweep:
  model: [cubic, opinion, attraction_repulsion]
  intervals: [100, 200, 300, 600]
replicates: 1
regularizers: [dartr, h1]
selectors: [likelihood, oracle]
figures: [error, estimates]
leaderboard: false
