title: The lecture's Fredholm experiment
description: >-
  The Laplace kernel, with the lecture's two truths: an eigenfunction (inside) and x² (outside), which
  is rougher but within rounding of the identifiable space. As in the authors' code,
  the data come from the estimator's own quadrature.
problem: {family: fredholm, kernel: laplace, inverse_crime: true}
sweep:
  truth: [inside, outside]
  nsr: [0.0125, 0.025, 0.05, 0.1, 0.2]
replicates: 100
regularizers: [l2, l2rho, dartr, adaptive]
selectors: [lcurve-range, lcurve, gcv, likelihood, oracle, oracle-mean]
leaderboard: false
