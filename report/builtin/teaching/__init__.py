"""Derivations and simulations for a first course."""
