"""Turns cells into typed, named columns."""
