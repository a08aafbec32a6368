title: Rates in the number of trajectories
description: >-
  Least squares, with the truth inside a fixed basis (slope −1/2), and with cells whose number
  grows like M^(1/3) (slope −1/3).
problem: {family: particles, model: smooth, folds: 1}
sweep:
  setting:
    truth-in-basis: {kernel: r, basis: hats, intervals: 8}
    growing-cells: {basis: cells, intervals: 4, growth: 0.3333333333333333}
  trajectories: [64, 128, 256, 512, 1024, 2048, 4096]
replicates: 30
regularizers: [{name: l2rho, lam: 0, label: least-squares}]
selectors: [oracle]
figures: [error, estimates]
leaderboard: false
