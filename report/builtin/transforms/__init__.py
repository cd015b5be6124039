"""Steps that change the data."""
