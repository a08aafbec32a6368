"""Solvers from outside: plain functions, iterations and scikit-learn estimators."""
