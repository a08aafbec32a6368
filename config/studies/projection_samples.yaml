title: Projection, rate in the number of samples
description: >-
  Helin's estimator with the a priori dimension. The last setting, integration on Haar functions,
  is not built from its basis. `over_lower_bound` in summary.csv compares with all estimators.
problem: {family: random_design, sigma: 0.1, folds: 1, modes: 48}
sweep:
  setting:
    s1-t1: {smoothness: 1, ill_posedness: 1}
    s2-t2: {smoothness: 2, ill_posedness: 2, sigma: 0.001}
    s1-t2-nonuniform: {smoothness: 1, ill_posedness: 2, design: linear, sigma: 0.03}
    s1.5-t1.5-nonuniform: {smoothness: 1.5, ill_posedness: 1.5, design: linear, sigma: 0.01}
    integration: {model: integration, smoothness: 1, sigma: 0.03}
  samples: [256, 512, 1024, 2048, 4096, 8192, 16384]
replicates: 60
regularizers: [{name: projection, cutoff: true, label: projection}]
selectors: [apriori]
rates: {p: [2, 1, 4]}
figures: [error, estimates]
leaderboard: false
