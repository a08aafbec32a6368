title: Positive distributions
description: Two peaks on a logarithmic grid, with and without the knowledge that they are positive.
problem: {family: relaxation, nsr: 0.003}
sweep:
  kernel: [decay, impedance, abel]
  constraint: {none: {}, positive: {bounds: [0, .inf]}}
replicates: 10
regularizers: [adaptive, l2, h2]
selectors: [pilot, oracle]
figures: [error, estimates]
leaderboard: false
