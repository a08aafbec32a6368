title: Projection, rate in the noise level
description: The rate in δ, and the quantiles of the error against the bound of theorem 1.2.
problem: {family: random_design, samples: 1024, smoothness: 1, ill_posedness: 2, folds: 1, modes: 48}
sweep:
  sigma: [0.1, 0.03, 0.01, 0.003]
replicates: 300
regularizers: [{name: projection, cutoff: true, label: projection}]
selectors: [apriori]
figures: [error, quantiles]
leaderboard: false
