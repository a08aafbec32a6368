title: Recovering a Toeplitz matrix
description: The default study `toeplitz`, at the size for a paper.
problem: {family: toeplitz, n: 32}
sweep:
  inputs: [1, 2, 4]
  nsr: [1e-1, 3e-2, 1e-2, 3e-3, 1e-3]
replicates: 1000
regularizers: [l2, l2rho, dartr, adaptive]
selectors: [likelihood, gcv, oracle]
rates: {axes: nsr}
