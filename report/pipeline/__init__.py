"""A spec run through its plugins: data, models, results, document."""
