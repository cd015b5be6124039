"""Stock and Yogo's (2005) 5% critical values for weak instruments in two-stage least squares.

Each row is for one number of instrumented terms, and runs up to 30 excluded instruments.
"""

_MOST_INSTRUMENTS = 30
_TABLES = {
    # Their second table: a 5% Wald test rejects at most 10% of the time.
    "size": (
        "16.38 19.93 22.30 24.58 26.87 29.18 31.50 33.84 36.19 38.54 40.90 43.27 45.64 48.01 50.39 "
        "52.77 55.15 57.53 59.92 62.30 64.69 67.07 69.46 71.85 74.24 76.62 79.01 81.40 83.79 86.17",
        "7.03 13.43 16.87 19.45 21.68 23.72 25.64 27.51 29.32 31.11 32.88 34.62 36.36 38.08 "
        "39.80 41.51 43.22 44.92 46.62 48.31 50.01 51.70 53.39 55.07 56.76 58.45 60.13 61.82 63.51",
    ),
    # Their first table: the bias is at most 10% of that of least squares.
    "bias": (
        "9.08 10.27 10.83 11.12 11.29 11.39 11.46 11.49 11.51 11.52 11.52 11.52 11.51 "
        "11.50 11.49 11.48 11.46 11.45 11.44 11.42 11.41 11.40 11.38 11.37 11.36 11.34 11.33 11.32",
        "7.56 8.78 9.48 9.92 10.22 10.43 10.58 10.69 10.78 10.84 10.89 10.93 "
        "10.96 10.99 11.00 11.02 11.03 11.04 11.05 11.05 11.05 11.06 11.06 11.06 11.05 11.05 11.05",
        "6.61 7.77 8.50 9.01 9.37 9.64 9.85 10.01 10.14 10.25 10.33 "
        "10.41 10.47 10.52 10.56 10.60 10.63 10.65 10.68 10.70 10.71 10.73 10.74 10.75 10.76 10.77",
    ),
}


def critical_values(terms: int, instruments: int) -> dict[str, float]:
    """Those of `size` and `bias` that are tabulated for these counts."""
    rows = {name: table[terms - 1].split() for name, table in _TABLES.items() if terms <= len(table)}
    from_end = _MOST_INSTRUMENTS - instruments
    return {name: float(row[-1 - from_end]) for name, row in rows.items() if 0 <= from_end < len(row)}
