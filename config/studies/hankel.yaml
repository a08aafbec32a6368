title: Recovering a Hankel matrix
description: A damped oscillation along the antidiagonals, from two input vectors.
problem: {family: hankel, n: 32}
sweep:
  nsr: [1e-1, 1e-2, 1e-3]
replicates: 20
regularizers: [l2, dartr, h1, adaptive]
selectors: [pilot, oracle]
figures: [error, estimates]
leaderboard: false
