title: Rates in the number of trajectories
description: >-
  Least squares, with the truth inside a fixed basis (slope −1/2), and with cells, hats or
  quadratic splines whose number grows as the minimax rate needs (−1/3, −2/5 and −3/7).
problem: {family: particles, model: smooth, folds: 1}
sweep:
  setting:
    truth-in-basis: {kernel: r, basis: hats, intervals: 8}
    growing-cells: {basis: cells, intervals: 4, growth: 0.3333333333333333}
    growing-hats: {basis: hats, intervals: 2, growth: 0.2}
    growing-splines: {basis: splines, degree: 2, intervals: 2, growth: 0.14285714285714285}
  trajectories: [64, 128, 256, 512, 1024, 2048, 4096]
replicates: 30
regularizers: [{name: l2rho, lam: 0, label: least-squares}]
selectors: [oracle]
figures: [error, estimates]
leaderboard: false
