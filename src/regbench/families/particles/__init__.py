"""Interaction kernels of particle systems."""
