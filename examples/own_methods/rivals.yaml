title: A filter, an iteration and a self-tuning estimator
problem: {family: classic, name: phillips, n: 32}
sweep:
  nsr: [0.1, 0.03, 0.01]
regularizers:
  - showalter:Showalter
  - descent:landweber
  - sklearn.linear_model:RidgeCV
  - {name: iterated-tikhonov, order: [1, 2, 4]}
selectors: [gcv, {name: discrepancy, tau: 1.2}, oracle]
figures: [error, parameter]
