title: Over-smoothing
description: The default study `oversmoothing`, at the size for a paper.
problem: {family: spectral, decay: power, theta: 4, r: 1.5, spread: 1.5, modes: 500}
sweep:
  sigma: [1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7]
replicates: 1000
regularizers:
  - {name: fractional, s: 0, label: s=0}
  - {name: fractional, s: 1, label: s=1}
  - {name: fractional, s: 2, label: s=2}
selectors: [lcurve, gcv, likelihood, oracle-mean]
leaderboard: false
