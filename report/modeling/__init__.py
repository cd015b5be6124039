"""The sample as row blocks, least squares, and inference."""
