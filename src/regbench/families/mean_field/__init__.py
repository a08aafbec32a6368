"""Interaction kernels of mean-field equations."""
