title: Kernels in operators
description: The five kinds of operator, on both published suites of input functions.
problem: {family: operator}
sweep:
  setting:
    convolution: {kind: convolution}
    nonlocal: {kind: nonlocal}
    aggregation: {kind: aggregation}
    integral-sine: {kind: integral, inputs: sine}
    nonlocal-sine: {kind: nonlocal, inputs: sine, kernel: gaussian, dx: 0.05}
    nonlinear-sine: {kind: nonlinear, inputs: sine}
  nsr: [0.8, 0.4, 0.2, 0.1]
replicates: 20
regularizers: [l2, l2rho, dartr, adaptive]
selectors: [likelihood, cv, lcurve, oracle]
figures: [error, data, estimates]
leaderboard: false
