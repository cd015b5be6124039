"""The one grammar: formulas and expressions, compiled to polars."""
