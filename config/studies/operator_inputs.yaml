title: Which inputs make the problem coercive
description: >-
  Inputs whose Fourier terms fall more slowly, or that are cut off, raise the least eigenvalue.
  It is the column `coercivity` of summary.csv.
problem: {family: operator, kind: convolution, basis: hats, intervals: 24, dx: 0.01, nsr: 0.1}
sweep:
  inputs_are: {periodic: {}, cut-off: {cut_off: true}}
  input_decay: [0, 1, 2, 3]
replicates: 20
regularizers: [{name: l2rho, lam: 0, label: least-squares}, dartr, h1]
selectors: [oracle]
rates: {axes: []}
figures: [error]
leaderboard: false
