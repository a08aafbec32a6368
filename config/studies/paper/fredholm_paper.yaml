title: The lecture's Fredholm experiment
description: The default study `fredholm`, at the size for a paper.
problem: {family: fredholm, kernel: laplace, inverse_crime: true}
sweep:
  truth: [inside, outside]
  nsr: [0.0125, 0.025, 0.05, 0.1, 0.2]
replicates: 2000
regularizers: [l2, l2rho, dartr, adaptive]
selectors: [lcurve-range, lcurve, gcv, likelihood, oracle, oracle-mean]
