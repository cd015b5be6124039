"""Outputs that are charts."""
