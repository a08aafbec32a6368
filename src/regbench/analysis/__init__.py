"""Datasets to tables."""
