title: Convergence in the mesh, under white noise
description: >-
  A fixed sigma in each weighted row is white noise: sigma/√dx at each point. The error then falls
  with dx only until it meets that of the noise.
problem: {family: operator, kind: convolution, inputs: sine, functions: 6, radius: 2, kernel: exp(-2*r*r)}
sweep:
  sigma: [0, 1e-4, 1e-2]
  dx: [0.2, 0.1, 0.05, 0.025, 0.0125]
replicates: 10
regularizers: [dartr, h1]
selectors: [oracle]
rates: {axes: dx}
figures: [error]
leaderboard: false
