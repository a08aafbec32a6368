title: Rough truths and awkward operators
description: >-
  Rough, jumping and spiky truths; well-conditioned, rank-deficient and wide operators; unknowns
  on no grid; and noise that is not white.
problem: {family: holdout}
sweep:
  name:
    [rough, steps, spikes, chirp, derivative, well_conditioned, rank_deficient, underdetermined,
     shuffled, collinear, tomography]
  noise: [white, correlated, uneven, heavy]
  nsr: [1e-1, 1e-2, 1e-3]
replicates: 10
regularizers: [adaptive, l2, dartr]
selectors: [likelihood, pilot]
figures: [estimates]
leaderboard: false
