"""Factorisations by structure: dense, low rank, by blocks of rows, and Krylov."""
