title: Rates on integral operators
description: >-
  Two operators that are not diagonal, with a truth of size e^r along their own eigenfunctions.
  The decay is estimated from the spectrum.
problem: {family: fredholm, inverse_crime: true}
sweep:
  operator:
    laplace: {kernel: laplace}
    green: {kernel: "min(x, t)", x_range: [0, 1], t_range: [0, 1], nodes: 200}
  r: [0.75, 1.5]
  nsr: [1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5]
replicates: 30
regularizers: [l2rho, dartr]
selectors: [oracle-mean]
rates: {axes: nsr}
figures: [error, spectrum]
leaderboard: false
