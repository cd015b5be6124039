"""The data of the benchmarks. Every method has a column here that meets its assumptions."""

import numpy as np
import polars as pl
from scipy.signal import lfilter

PERIODS = 20


def panel(rows):
    rng = np.random.default_rng(0)
    *X, z, error = rng.normal(size=(7, rows))
    unit, period = np.divmod(np.arange(rows), PERIODS)
    index = 0.3 * sum(X)
    return pl.DataFrame({f"x{place}": x for place, x in enumerate(X)}).with_columns(
        row=np.arange(rows),
        unit=unit,
        period=period,
        region=np.array(["north", "south", "east", "west"])[unit % 4],
        z=z,
        endogenous=X[4] + z + error,
        y=index + error + rng.normal(size=rows)[unit],
        binary=(index + error > 0).astype(int),
        count=rng.poisson(np.exp(index)),
        curve=1 + 2 * np.exp(X[0] / 2) + error,
        positive=np.exp(z),
    )


def outcomes(rows):
    """The panel, with limited outcomes, treatments and a dynamic outcome."""
    rng, data = np.random.default_rng(1), panel(rows)
    x0, x1, z, unit, period = (data[name].to_numpy() for name in ("x0", "x1", "z", "unit", "period"))
    error, other = rng.normal(size=(2, rows))
    latent, selected = 0.5 * x0 + 0.3 * x1 + error, 0.3 * x0 + z + 0.5 * error + other > 0
    first = rng.choice([0, 0, 6, 10, 14], rows)[unit]
    treated, joined = (first > 0) & (period >= first), 0.5 * x0 + rng.logistic(size=rows) > 0.5
    overdispersed = rng.poisson(np.exp(0.5 + 0.4 * x0) * rng.gamma(2, 0.5, rows))
    utility = (latent - error + rng.gumbel(size=rows)).reshape(-1, 4)
    return data.with_columns(
        latent=latent,
        censored=np.maximum(latent, 0),
        selected=selected.astype(int),
        wage=pl.Series(np.where(selected, latent, np.nan), nan_to_null=True),
        grade=np.digitize(latent, [-1, 0, 1]),
        visits=overdispersed,
        claims=overdispersed * (z + rng.logistic(size=rows) > -1),
        spell=np.exp(0.3 * x0) * rng.weibull(1.5, rows) + 1e-4,
        ended=(rng.random(rows) < 0.8).astype(int),
        choice=np.arange(rows) // 4,
        chosen=(utility == utility.max(axis=1, keepdims=True)).ravel().astype(int),
        first=first,
        treated=treated.astype(int),
        adopted=data["y"] + 0.5 * treated,
        joined=joined.astype(int),
        earnings=latent + joined,
        jump=latent + np.sin(2 * x0) + (x0 > 0),
        state=unit % 40,
        stock=lfilter([1], [1, -0.5], (latent + other[unit]).reshape(-1, PERIODS)).ravel(),
    )


def time_series(rows):
    rng = np.random.default_rng(2)
    x0, a, b, c, returns = rng.normal(size=(5, rows))
    variance = 1.0
    for at in range(rows):
        returns[at] *= variance**0.5
        variance = 0.05 + 0.1 * returns[at] ** 2 + 0.85 * variance
    arma, walk = lfilter([1, 0.4], [1, -0.6], a), b.cumsum()
    return pl.DataFrame({"row": np.arange(rows), "x0": x0, "arma": arma, "walk": walk}).with_columns(
        y=1 + x0 + lfilter([1], [1, -0.5], c),
        lagged=lfilter([1], [1, -0.5], x0 + c),
        tied=walk + arma,
        seasonal=lfilter([1], [1, *[0] * 11, -0.5], arma),
        returns=returns,
    )
