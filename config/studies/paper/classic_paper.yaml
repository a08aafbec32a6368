title: The eight standard problems
description: The default study `classic`, at the size for a paper.
problem: {family: classic, n: 64}
sweep:
  name: [shaw, gravity, foxgood, heat, baart, phillips, deriv2, wing]
  nsr: [1e-1, 1e-2, 1e-3, 1e-4]
replicates: 2000
regularizers: [adaptive, l2, l2rho, dartr]
selectors: [likelihood, gcv, pilot, lcurve]
