"""Writes rd.json. It needs `pip install rdrobust rddensity`, which the product does not."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from rddensity import rddensity
from rdrobust import rdrobust

HERE = Path(__file__).parent
data = pd.read_csv(HERE / "../../specs/data/senate.csv")
data["w"] = 1 + data.year % 3
data["rounded"] = np.floor(data.margin)
data["took"] = np.where(data.margin >= 0, data.year % 10 != 0, data.year % 14 == 0).astype(float)
data["offered"] = data.took * (data.margin >= 0)
states = data.state.astype("category").cat.codes
CASES = {
    "default": {},
    "given": {"h": 10},
    "uniform": {"kernel": "uniform"},
    "quadratic": {"p": 2, "kernel": "epanechnikov"},
    "shifted": {"c": 5},
    "weights": {"weights": data.w},
    "clusters": {"cluster": states},
    "mass_points": {"x": data.rounded},
    "covariates": {"covs": data[["president", "last_vote"]]},
    "fuzzy": {"fuzzy": data.took},
    "one_sided": {"fuzzy": data.offered},
    "everything": {"fuzzy": data.took, "weights": data.w, "cluster": states, "covs": data[["president"]]},
}
found = {}
for name, options in CASES.items():
    fit = rdrobust(**{"y": data.vote, "x": data.margin, **options})
    values = [fit.coef.iloc[0, 0], fit.se.iloc[0, 0], *fit.ci.iloc[2], fit.pv.iloc[2, 0], *fit.bws.iloc[:, 0]]
    found[name] = [float(each) for each in values]
for name, cutoff in (("margin", 0), ("margin", 5), ("rounded", 0)):
    found[f"density {name} {cutoff}"] = float(rddensity(data[name], c=cutoff).test["t_jk"])
(HERE / "rd.json").write_text(json.dumps(found, indent=1) + "\n", encoding="utf-8")
