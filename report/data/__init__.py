"""Sources read into a typed lazy frame, with lineage and a time index."""
