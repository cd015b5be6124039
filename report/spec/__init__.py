"""YAML with line numbers, turned into a validated and frozen spec."""
