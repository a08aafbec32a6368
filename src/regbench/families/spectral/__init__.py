"""Diagonal problems, and the small-noise theory that they test."""
