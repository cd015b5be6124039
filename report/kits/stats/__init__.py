"""For estimators, covariances and tests: `from report.kits import stats`."""

from report.kits.stats.gmm import MomentFit
from report.kits.stats.influence import (
    Influence,
    influences,
    most_influential,
    parameter_count,
    require_leverages,
)
from report.kits.stats.instruments import (
    FirstStage,
    columns_of,
    exactly_identified,
    excluded_in,
    exogenous,
    first_stage_of,
    first_stages,
    instrumented,
    on_instruments,
    partialled,
)
from report.kits.stats.models import (
    WEAK_F,
    has_probability_link,
    identity_of,
    is_plain_least_squares,
    named_effects,
    outcomes_differ,
    require_residuals,
    samples_differ,
    weighted_residuals,
    weights_of,
)
from report.kits.stats.order import Order, order_of, time_order
from report.kits.stats.restrictions import restricted_space
from report.kits.stats.survival import RiskSets, group_totals
from report.modeling.absorbed_likelihood import AbsorbedMaximum, maximize_with_effects
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.chain import by_row
from report.modeling.clusters import FEW_CLUSTERS, clustered, clustered_label, few_clusters
from report.modeling.covariance import Quantity, SamplingDistribution
from report.modeling.design import INTERCEPT, Part
from report.modeling.draws import failed_draws
from report.modeling.fit import CLASSICAL, REGRESSION, Assumption, Meaning, Nesting
from report.modeling.groups import Groups
from report.modeling.indexes import Index, IndexPredictor, Limit, Parameter
from report.modeling.inference import Inference, z_test
from report.modeling.jets import inverse_mills
from report.modeling.joint import Joint, joint, joint_bootstrap
from report.modeling.lags import outcome_lags, periods_back
from report.modeling.likelihood import maximum_likelihood, not_identified
from report.modeling.linear import information_criteria, least_squares, left_out
from report.modeling.margins import MarginalEffect, average_marginal_effects
from report.modeling.matrices import product, solve_upper
from report.modeling.model import FittedBlock
from report.modeling.newton import Point, maximize
from report.modeling.predictors import CurvePredictor, Predictor
from report.modeling.projection import MAX_OTHER_LEVELS, Projection, projection_of
from report.modeling.reassignment import Reassignment
from report.modeling.regression import Regression, regress
from report.modeling.remarks import MOST_REVIEWED, dynamic_panel_bias, model_cautions
from report.modeling.resampling import DrawCount, Resampler, for_each_draw, in_batches, is_time_series, repeat
from report.modeling.sample import Equation
from report.modeling.underlying import Underlying, underlying
from report.pipeline.diagnostics import Tester
from report.plugin.option_types import Each, ExtraFormula, ExtraTerms, Hypothesis
from report.records.capabilities import WrittenStep
from report.records.results import Coefficient, TestOutcome

__all__ = [
    "CLASSICAL",
    "FEW_CLUSTERS",
    "INTERCEPT",
    "MAX_OTHER_LEVELS",
    "MOST_REVIEWED",
    "REGRESSION",
    "WEAK_F",
    "AbsorbedMaximum",
    "Array",
    "Assumption",
    "Block",
    "Coefficient",
    "CurvePredictor",
    "DrawCount",
    "Each",
    "Equation",
    "ExtraFormula",
    "ExtraTerms",
    "FirstStage",
    "FittedBlock",
    "Groups",
    "Hypothesis",
    "Index",
    "IndexPredictor",
    "Inference",
    "Influence",
    "Joint",
    "Limit",
    "MarginalEffect",
    "Meaning",
    "MomentFit",
    "Nesting",
    "Order",
    "Parameter",
    "Part",
    "Point",
    "Predictor",
    "Projection",
    "Quantity",
    "Reassignment",
    "Regression",
    "Resampler",
    "RiskSets",
    "SamplingDistribution",
    "TestOutcome",
    "Tester",
    "Underlying",
    "WrittenStep",
    "average_marginal_effects",
    "by_row",
    "clustered",
    "clustered_label",
    "columns_of",
    "dynamic_panel_bias",
    "exactly_identified",
    "excluded_in",
    "exogenous",
    "failed_draws",
    "few_clusters",
    "first_stage_of",
    "first_stages",
    "for_each_draw",
    "group_totals",
    "has_probability_link",
    "identity_of",
    "in_batches",
    "influences",
    "information_criteria",
    "instrumented",
    "inverse_mills",
    "is_plain_least_squares",
    "is_time_series",
    "joint",
    "joint_bootstrap",
    "least_squares",
    "left_out",
    "maximize",
    "maximize_with_effects",
    "maximum_likelihood",
    "model_cautions",
    "most_influential",
    "named_effects",
    "not_identified",
    "on_instruments",
    "order_of",
    "outcome_lags",
    "outcomes_differ",
    "parameter_count",
    "partialled",
    "periods_back",
    "product",
    "projection_of",
    "regress",
    "repeat",
    "require_leverages",
    "require_residuals",
    "restricted_space",
    "samples_differ",
    "side_by_side",
    "solve_upper",
    "time_order",
    "underlying",
    "weighted_residuals",
    "weights_of",
    "z_test",
]
