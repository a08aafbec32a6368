title: Every method on every kind of problem
description: >-
  Seven classes of equal weight, with each built-in regularizer under six rules for λ. The error is
  unweighted. This study makes the leaderboard.
problem: {family: classic}
sweep:
  problem:
    shaw: {name: shaw}
    gravity: {name: gravity, nsr: 0.001}
    foxgood: {name: foxgood}
    baart: {name: baart, nsr: 0.001}
    phillips: {name: phillips}
    deriv2: {name: deriv2, nsr: 0.001}

    random walk: {family: holdout, name: rough}
    chirp: {family: holdout, name: chirp}
    underdetermined: {family: holdout, name: underdetermined}
    well conditioned: {family: holdout, name: well_conditioned, nsr: 0.1}
    collinear: {family: holdout, name: collinear, nsr: 0.001}
    shuffled: {family: holdout, name: shuffled}

    steps: {family: holdout, name: steps}
    spikes: {family: holdout, name: spikes}
    kink and jump: {family: holdout, name: derivative, nsr: 0.001}
    wing: {name: wing, nsr: 0.001}
    blurred box: {family: fredholm, kernel: exp(-20*(t - x)**2), truth: (x > 2.13) & (x < 3.37), observations: 150}
    broken ramp: {family: fredholm, kernel: sine, truth: x - 3*(x > 3.21), observations: 150, nsr: 0.001}

    decay: {family: relaxation, kernel: decay, bounds: [0, .inf]}
    "decay, low noise": {family: relaxation, kernel: decay, bounds: [0, .inf], nsr: 0.001}
    impedance: {family: relaxation, kernel: impedance, bounds: [0, .inf]}
    Abel: {family: relaxation, kernel: abel, bounds: [0, .inf], nsr: 0.03}
    heat: {name: heat, bounds: [0, .inf]}
    two peaks: {family: fredholm, kernel: 1/(1 + 4*(t - x)**2), truth: exp(-20*(x - 2)**2) + exp(-8*(x - 3.3)**2), observations: 150, bounds: [0, .inf]}

    "shaw, correlated": {name: shaw, noise: correlated}
    "heat, uneven": {name: heat, noise: uneven}
    "gravity, heavy": {name: gravity, noise: heavy}
    "phillips, uneven": {name: phillips, noise: uneven}
    "random walk, correlated": {family: holdout, name: rough, noise: correlated}
    "chirp, heavy": {family: holdout, name: chirp, noise: heavy}

    nonlocal: {family: operator, kind: nonlocal, dx: 0.0125, nsr: 0.1}
    integral: {family: operator, kind: integral, inputs: sine, dx: 0.05, nsr: 0.1}
    Toeplitz: {family: toeplitz}
    wave: {family: wave, nsr: 0.03}
    opinion: {family: particles, model: opinion, basis: hats, intervals: 60, trajectories: 128}
    Lennard-Jones: {family: particles, model: lennard_jones, basis: hats, intervals: 60, trajectories: 128}

    shapes: {family: image, n: 42, phantom: shapes, nsr: 0.03}
    blobs: {family: image, n: 42, phantom: blobs, operator: disc, width: 2.5, nsr: 0.03}
    scene: {family: image, n: 42, phantom: scene, operator: motion, width: 5, nsr: 0.03}
    stars: {family: image, n: 42, phantom: stars, nsr: 0.03}
replicates: 3
error_norm: plain
regularizers:
  [adaptive, l2, l2rho, dartr, h1, h2, tv, l1, tsvd, iterated-tikhonov, landweber, projection, idarr, lsqr]
selectors: [pilot, gcv, robust-gcv, likelihood, lcurve, bic, oracle]
figures: []
shards: 4
leaderboard:
  reference: adaptive / pilot
  classes:
    smooth: [shaw, gravity, foxgood, baart, phillips, deriv2]
    rough: [random walk, chirp, underdetermined, well conditioned, collinear, shuffled]
    jumps and spikes: [steps, spikes, kink and jump, wing, blurred box, broken ramp]
    positive: [decay, "decay, low noise", impedance, Abel, heat, two peaks]
    non-white noise:
      ["shaw, correlated", "heat, uneven", "gravity, heavy", "phillips, uneven",
       "random walk, correlated", "chirp, heavy"]
    learned kernels: [nonlocal, integral, Toeplitz, wave, opinion, Lennard-Jones]
    images: [shapes, blobs, scene, stars]
