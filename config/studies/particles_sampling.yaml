title: Noise, observation gap and basis size
description: A gap between observations leaves a bias that neither less noise nor a finer basis removes.
problem: {family: particles, model: smooth, trajectories: 256, folds: 1}
sweep:
  observe_every: [1, 4, 16]
  sigma: [0.4, 0.1, 0.025]
  intervals: [5, 20, 80]
replicates: 5
regularizers: [dartr]
selectors: [likelihood]
figures: [error]
leaderboard: false
