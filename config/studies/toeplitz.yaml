title: Recovering a Toeplitz matrix
description: One input vector leaves half of the lags unidentifiable; two identify them all.
problem: {family: toeplitz, n: 32}
sweep:
  inputs: [1, 2, 4]
  nsr: [1e-1, 3e-2, 1e-2, 3e-3, 1e-3]
replicates: 50
regularizers: [l2, l2rho, dartr, adaptive]
selectors: [likelihood, gcv, oracle]
rates: {axes: nsr}
figures: [error, estimates, spectrum]
leaderboard: false
