title: The norm cut-off
description: >-
  With hardly more samples than dimensions, a rare design is nearly singular and its error rules
  the mean. The cut-off tames it.
problem: {family: random_design, smoothness: 1, ill_posedness: 1, sigma: 0.1, folds: 1, modes: 12}
sweep:
  samples: [12, 14, 18, 24, 48, 96]
replicates: 200
regularizers:
  - {name: projection, dimension: 12, label: plain}
  - {name: projection, dimension: 12, cutoff: true, label: cut-off}
selectors: [apriori]
figures: [error]
leaderboard: false
