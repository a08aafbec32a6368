title: Perturbed spectra, and rules that use the data
description: >-
  The theorem allows bounded factors on the eigenvalues; here they are up to 2 and 5 either way.
  Does a rule keep the oracle's rate?
problem: {family: spectral, decay: exponential, theta: 1}
sweep:
  spread: [2, 5]
  r: [0.5, 1.5]
  sigma: [1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9]
replicates: 30
regularizers: [l2rho, dartr]
selectors: [oracle-mean, likelihood, quasi-optimality]
rates: {axes: sigma}
figures: [error]
leaderboard: false
