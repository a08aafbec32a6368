title: Kernels in operators
description: The default study `operator`, at the size for a paper.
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
replicates: 500
regularizers: [l2, l2rho, dartr, adaptive]
selectors: [likelihood, cv, lcurve, oracle]
