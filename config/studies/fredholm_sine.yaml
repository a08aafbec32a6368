title: The sine kernel
description: A spectrum with polynomial decay, and data from a finer quadrature than the estimator's.
problem: {family: fredholm, kernel: sine}
sweep:
  truth: [inside, outside]
  nsr: [0.0125, 0.025, 0.05, 0.1, 0.2]
replicates: 50
regularizers: [l2, l2rho, dartr, h1, adaptive]
selectors: [likelihood, lcurve-range, oracle-mean]
figures: [error, estimates, spectrum]
leaderboard: false
