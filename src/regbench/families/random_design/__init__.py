"""Helin's inverse learning problem with a random design."""
