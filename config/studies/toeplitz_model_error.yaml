title: An error outside the identifiable space
description: >-
  The right-hand side of the normal equations carries an error that the operator cannot have
  made. As the noise and λ fall, l2 and plain L²(ρ) blow up like 1/λ. DARTR, and L²(ρ) restricted
  to the identifiable space, do not move.
problem: {family: toeplitz, n: 32, inputs: 1, identifiable: true, model_error: 1e-3}
sweep:
  nsr: [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7]
replicates: 50
regularizers: [l2, l2rho, {name: l2rho, fsoi: true, label: l2rho-fsoi}, dartr]
style: {labels: {l2rho-fsoi: L²(ρ) within the FSOI}}
selectors: [discrepancy, oracle]
figures: [error, estimates]
leaderboard: false
