title: My own family, regularizer and selector
problem: {family: "abel:Abel", alpha: 0.5}
sweep:
  nsr: [0.1, 0.03, 0.01]
regularizers: ["brownian:Brownian", l2]
selectors: ["mallows:Mallows", oracle]
figures: [error]
