title: Mean-field kernels on splines
description: The self-test loss on cubic splines, as the authors use them.
problem: {family: mean_field, basis: splines}
sweep:
  model: [cubic, opinion, attraction_repulsion]
  basis_intervals: [10, 30, 90]
  intervals: [100, 200, 300, 600]
replicates: 1
regularizers: [dartr, h1]
selectors: [oracle]
rates: {axes: intervals}
figures: [error]
leaderboard: false
