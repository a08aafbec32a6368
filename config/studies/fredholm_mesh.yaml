title: Refining the mesh in t
description: More observations of the Laplace problem, at a fixed noise level in each.
problem: {family: fredholm, kernel: laplace, nsr: 0.1, inverse_crime: true}
sweep:
  truth: [inside, outside]
  observations: [125, 250, 500, 1000, 2000]
replicates: 100
regularizers: [l2, l2rho, dartr]
selectors: [lcurve-range, oracle]
figures: [error]
leaderboard: false
