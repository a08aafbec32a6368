"""Measurements behind the docs' figures. `python -m benchmarks [PART...]` runs them."""
