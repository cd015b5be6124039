"""The pipeline from Python: `build` writes a report, and `run` and `fit` keep it in memory."""
