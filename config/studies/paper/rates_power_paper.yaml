title: Rates over s and r, for power decay
description: The default study `rates_power`, at the size for a paper.
problem: {family: spectral, decay: power, theta: 4}
sweep:
  r: [0.5, 1, 1.5, 2, 2.5, 3]
  sigma: [1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7]
replicates: 500
regularizers:
  - {name: fractional, s: 0, label: s=0}
  - {name: fractional, s: 0.5, label: s=0.5}
  - {name: fractional, s: 1, label: s=1}
  - {name: fractional, s: 1.5, label: s=1.5}
  - {name: fractional, s: 2, label: s=2}
selectors: [oracle-mean]
rates: {axes: sigma}
leaderboard: false
