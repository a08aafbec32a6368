title: Projection against tsvd and Tikhonov
description: The same draws of a non-uniform design, with the dimension chosen from the data too.
problem: {family: random_design, smoothness: 1, ill_posedness: 2, design: linear, sigma: 0.03, modes: 40}
sweep:
  samples: [256, 1024, 4096, 16384, 65536]
replicates: 30
regularizers: [projection, tsvd, l2, adaptive]
selectors: [gcv, cv, {name: discrepancy, tau: 1.1, label: discrepancy}, balancing, likelihood, apriori, oracle]
figures: [error]
leaderboard: false
