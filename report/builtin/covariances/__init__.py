"""Covariances of the coefficients: a model's `se`."""
