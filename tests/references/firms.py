"""Writes specs/data/firms.csv, the made-up panel of the gallery's thesis chapter.

A pilot raises R&D intensity by 0.5, and so log patents by 0.1. It adds 0.05 directly in a state firm,
and 0.25 in any other. Cities with more old telephone lines are likelier to be chosen.
"""

from pathlib import Path

import numpy as np
import polars as pl

CITIES, FIRMS, YEARS = 80, 320, np.arange(2013, 2023)
rng = np.random.default_rng(5)

lines = rng.normal(size=CITIES)
rank = (lines + rng.normal(0, 0.8, CITIES)).argsort().argsort()
start = np.select([rank >= 62, rank >= 46], [2017, 2019], 9999)
city = np.arange(FIRMS) % CITIES
pilot = start[city, None] <= YEARS


def by_firm(spread):
    return rng.normal(0, spread, (FIRMS, 1))


def noise(spread):
    return rng.normal(0, spread, pilot.shape)


state = rng.random((FIRMS, 1)) < 0.4
size = 22 + by_firm(1) + 0.35 * (start[city, None] < 9999) + 0.06 * (YEARS - 2013) + noise(0.2)
leverage = np.clip(0.42 + by_firm(0.12) + noise(0.06), 0.03, 0.95)
profit = 0.04 + by_firm(0.02) + noise(0.03)
research = np.clip(3.5 + by_firm(0.8) + 0.5 * pilot + 3 * profit + noise(0.6), 0, None)
local = rng.normal(0, 0.08, (CITIES, len(YEARS)))[city]
log_patents = 2.2 + by_firm(0.5) + 0.04 * (YEARS - 2013) + 0.3 * (size - 22) - 0.5 * leverage + profit + local
log_patents += 0.2 * research + np.where(state, 0.05, 0.25) * pilot + noise(0.35)
columns = {
    "企业": np.arange(1, FIRMS + 1)[:, None],
    "城市": city[:, None] + 1,
    "年份": YEARS,
    "专利": np.exp(log_patents).round().astype(int),
    "试点": pilot.astype(int),
    "总资产": (np.exp(size) / 1e8).round(2),
    "负债率": leverage.round(3),
    "收益率": profit.round(3),
    "研发": research.round(2),
    "产权": np.where(state, "国有", "非国有"),
    "电话": (10 + 3 * lines[city, None]).round(2),
}
frame = pl.DataFrame({name: np.broadcast_to(values, pilot.shape).ravel() for name, values in columns.items()})
frame.write_csv(Path(__file__).parents[2] / "specs/data/firms.csv")
