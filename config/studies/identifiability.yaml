title: Outside the identifiable space, or merely rough
description: >-
  One input vector leaves a real null space. Each truth is taken whole, and then only its
  identifiable part.
problem: {family: toeplitz, n: 32, inputs: 1, nsr: 0.01}
sweep:
  shape:
    smooth: {}
    rough: {truth: sign(sin(s*s/7))}
  part:
    whole: {}
    identifiable: {identifiable: true}
replicates: 50
regularizers: [l2, l2rho, dartr]
selectors: [oracle]
figures: [estimates]
leaderboard: false
