"""Running transforms, in the order written."""

from collections.abc import Callable, Sequence

import polars as pl

from report.data.dataset import Dataset
from report.modeling.model import Model
from report.pipeline.generated import GeneratedColumns, in_step
from report.pipeline.models import other_models
from report.pipeline.steps import asked_for, column_options, lazy_faults, supplies
from report.plugin.bound import Bound
from report.plugin.registry import Registry
from report.spec.model import Spec, Step

TRANSFORM_NEEDS: dict[str, Callable[[Dataset], object]] = {
    "data": lambda data: data,
    "frame": lambda data: data.frame,
    "params": lambda data: data.params,
}


def transform(
    data: Dataset, steps: Sequence[Step], spec: Spec, registry: Registry, generated: GeneratedColumns
) -> Dataset:
    for step in steps:
        bound = registry.bind("transform", step, spec.path.parent)
        data = apply(bound, generated.added(data, in_step(bound)), generated.fitted)
    return data


def apply(bound: Bound, data: Dataset, fitted: Sequence[Model] = ()) -> Dataset:
    with asked_for(bound), lazy_faults(bound):
        options = column_options(bound, data) | other_models(bound, fitted)
        result = bound.call(supplies(TRANSFORM_NEEDS, data), **options)
        if isinstance(result, pl.LazyFrame | pl.DataFrame):
            return data.reshaped(result.lazy().with_columns(pl.selectors.float().fill_nan(None)))
    if not isinstance(result, Dataset):
        raise bound.fault(
            f"the transform `{bound.name}` returned {type(result).__name__}",
            "Return a polars frame or a `report.Dataset`.",
        )
    return result
