"""Outputs that are words and mathematics."""
