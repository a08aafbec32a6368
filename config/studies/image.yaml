title: Images
description: Phantoms of 48 × 48 pixels under a blur, and in a scan from 12 sides.
problem: {family: image, n: 48, nsr: 0.03}
sweep:
  phantom: [shapes, scene]
  view: {blur: {operator: gaussian}, scan: {operator: tomography, angles: 12}}
replicates: 2
regularizers: [adaptive, l2, h1, tv]
selectors: [pilot]
figures: [estimates]
leaderboard: false
