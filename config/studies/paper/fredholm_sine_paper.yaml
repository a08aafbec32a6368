title: The sine kernel
description: The default study `fredholm_sine`, at the size for a paper.
problem: {family: fredholm, kernel: sine}
sweep:
  truth: [inside, outside]
  nsr: [0.0125, 0.025, 0.05, 0.1, 0.2]
replicates: 1000
regularizers: [l2, l2rho, dartr, h1, adaptive]
selectors: [likelihood, lcurve-range, oracle-mean]
