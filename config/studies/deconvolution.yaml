title: A large deconvolution
description: 20,000 unknowns, too many to factor. Iterative DARTR against plain LSQR, by FFT.
problem: {family: deconvolution, n: 20000}
sweep:
  nsr: [0.3, 0.1, 0.03]
replicates: 3
regularizers: [idarr, lsqr]
selectors: [pilot, oracle]
figures: [error, estimates]
leaderboard: false
