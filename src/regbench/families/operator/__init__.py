"""Kernels in operators."""
