title: Rough truths and awkward operators
description: The default study `holdout`, at the size for a paper.
problem: {family: holdout}
sweep:
  name:
    [rough, steps, spikes, chirp, derivative, well_conditioned, rank_deficient, underdetermined,
     shuffled, collinear, tomography]
  noise: [white, correlated, uneven, heavy]
  nsr: [1e-1, 1e-2, 1e-3]
replicates: 100
regularizers: [adaptive, l2, dartr]
selectors: [likelihood, pilot]
