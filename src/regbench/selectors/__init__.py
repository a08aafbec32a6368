"""Selectors: candidates to one choice for each right-hand side."""
