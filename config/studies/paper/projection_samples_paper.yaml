title: Projection, rate in the number of samples
description: The default study `projection_samples`, at the size for a paper.
problem: {family: random_design, sigma: 0.1, folds: 1, modes: 96}
sweep:
  setting:
    s1-t1: {smoothness: 1, ill_posedness: 1}
    s2-t2: {smoothness: 2, ill_posedness: 2, sigma: 0.001}
    s1-t2-nonuniform: {smoothness: 1, ill_posedness: 2, design: linear, sigma: 0.03}
    s1.5-t1.5-nonuniform: {smoothness: 1.5, ill_posedness: 1.5, design: linear, sigma: 0.01}
    hard: {smoothness: 1, ill_posedness: 2, truth: hard, sigma: 0.03}
    integration: {model: integration, smoothness: 1, sigma: 0.03}
  samples: [128, 512, 2048, 8192, 32768]
replicates: 300
regularizers: [{name: projection, cutoff: true, label: projection}]
selectors: [apriori]
rates: {p: [2, 1, 4]}
leaderboard: false
