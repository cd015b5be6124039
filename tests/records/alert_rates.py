"""Prints the rates of false and true alerts that docs/monitoring.md gives."""

import numpy as np
from test_alerts import DESIGNS, months_with_alerts, year_of

YEARS, REGIONS, SHIFTS = 60, 30, 300

for design in DESIGNS:
    rng = np.random.default_rng(1)
    false = [
        len({m for _ in range(REGIONS) for m in months_with_alerts(year_of(rng, design))})
        for _ in range(YEARS)
    ]
    found = [months_with_alerts(year_of(rng, design, shift=lambda m: 4 * (m >= 6))) for _ in range(SHIFTS)]
    caught = [np.mean([any(6 <= m < 6 + runs for m in each) for each in found]) for runs in (1, 3)]
    print(
        f"{design}: {np.mean(false):.2f} false months a year; at most one in {np.mean(np.less(false, 2)):.0%}"
    )
    print(f"  caught at once {caught[0]:.0%}, within three runs {caught[1]:.0%}")
