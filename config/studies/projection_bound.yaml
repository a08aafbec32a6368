title: Projection where condition (1.8) holds
description: So much noise that the a priori dimension is 2 or 3, and enough samples for those.
problem: {family: random_design, samples: 32768, smoothness: 1, ill_posedness: 1, folds: 1, modes: 6}
sweep:
  sigma: [50, 25]
replicates: 100
regularizers: [projection]
selectors: [apriori]
rates: {axes: []}
figures: [quantiles]
leaderboard: false
