"""Datasets and tables to files that people read."""
