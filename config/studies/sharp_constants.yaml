title: The sharp constants
description: >-
  With e_i = exp(−θi) and c_i² = e_i, the risk is πσ/(2θ) for DARTR at λ* = σ², and 2σ/θ for
  L²(ρ) at λ* = σ. The exact risk is the column `risk` of summary.csv.
problem: {family: spectral, decay: exponential, r: 0.5}
sweep:
  theta: [0.25, 0.5, 1, 1.5]
  sigma: [1e-3, 1e-4, 1e-5, 1e-6, 1e-7]
replicates: 200
regularizers: [l2rho, dartr]
selectors: [oracle-mean]
rates: {axes: sigma}
figures: [error, lambda]
leaderboard: false
