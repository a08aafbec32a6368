title: A large deconvolution
description: The default study `deconvolution`, at the size for a paper.
problem: {family: deconvolution, n: 200000}
sweep:
  nsr: [0.3, 0.1, 0.03]
replicates: 3
regularizers: [idarr, lsqr]
selectors: [pilot, oracle]
leaderboard: false
