title: Taming, with few inputs
description: With one input, the mean squared error of least squares is infinite.
problem: {family: random_convolution, decay: power, theta: 2, r: 1, modes: 8, sigma: 0.1, folds: 1}
sweep:
  samples: [1, 2, 4, 16]
replicates: 100
regularizers:
  - {name: tamed, dimension: 3, label: tamed}
  - {name: projection, dimension: 3, label: plain}
selectors: [apriori]
rates: {axes: []}
figures: [moments]
leaderboard: false
