"""Marking, finding, validating and calling plugins."""
