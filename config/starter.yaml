# A regbench study. Its name is this file's stem.
#   regbench check FILE   validates it and estimates its cost
#   regbench run FILE     writes results/NAME/ and results/index.html
#   regbench list [NAME]  shows the families, regularizers and selectors, with their parameters
title: Deblurring a bump

problem:
  family: fredholm
  kernel: exp(-8*(t - x)**2) # a formula in t and x, or laplace, or sine
  truth: exp(-(x - 3)**2) # a formula in x
  t_range: [1, 5]
# For your own matrix, with paths relative to this file:
# problem: {family: matrix, operator: A.npy, truth: x.csv}

# Any parameters of the problem; several axes make a grid. Rates are fitted along numeric axes.
sweep:
  nsr: [1e-1, 1e-2, 1e-3, 1e-4] # the noise, over the RMS of the noiseless data

replicates: 50 # draws of the noise for each case; every method sees the same ones
seed: 0

regularizers:
  - adaptive
  - l2
  - dartr
  - {name: fractional, s: 2, label: s2}
selectors: [oracle, likelihood, lcurve]
