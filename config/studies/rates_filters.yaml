title: One formula for every filter
description: >-
  Tikhonov's rate stops growing with the truth's r at its qualification, 1. Iterating it raises
  that limit, and Landweber and tsvd have none.
problem: {family: spectral}
sweep:
  law:
    exponential: {decay: exponential, theta: 0.5}
    power: {decay: power, theta: 4}
  r: [0.5, 1.5, 3]
  sigma: [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11]
replicates: 20
regularizers: [l2, {name: iterated-tikhonov, order: 2}, landweber, tsvd]
selectors: [oracle-mean]
rates: {axes: sigma}
figures: [error]
leaderboard: false
