title: The minimax rate for a kernel in an operator
description: >-
  A convolution with random inputs. Tamed least squares against the same without taming, least
  squares on every mode, and DARTR.
problem: {family: random_convolution, r: 1, folds: 1}
sweep:
  law:
    exponential: {decay: exponential, theta: 0.5}
    power: {decay: power, theta: 2, modes: 128}
  samples: [1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9]
replicates: 30
regularizers: [tamed, projection, {name: l2, lam: 0, label: least-squares}, dartr]
selectors: [apriori]
figures: [error]
leaderboard: false
