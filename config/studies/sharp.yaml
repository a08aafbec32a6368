title: Jumps and spikes
description: The default, which is given no hint, against total variation and the lasso.
problem: {family: holdout}
sweep:
  name: [steps, spikes, derivative]
  nsr: [1e-2, 1e-3]
replicates: 5
regularizers: [adaptive, h1, tv, l1]
selectors: [pilot, bic, oracle]
figures: [error, estimates]
leaderboard: false
