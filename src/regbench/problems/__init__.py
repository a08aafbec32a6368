"""Problem families: parameters and a seed to linear problems."""
