"""Regularizers: a problem to its candidates."""
