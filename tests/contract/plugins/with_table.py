import dataclasses

import polars as pl

import report
from report.kits import stats


@report.estimator
def with_table(sample):
    return dataclasses.replace(stats.least_squares(sample), tables={"extra": pl.DataFrame({"step": [1, 2]})})
