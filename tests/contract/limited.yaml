negative_binomial: {case: {formula: I(count^2) ~ x + z}}
hurdle: {options: {zero: z}, case: {formula: count ~ x + z}}
zero_inflated: {options: {zero: "1"}, case: {formula: I(count * binary) ~ x}}
tobit: {options: {lower: 2}}
truncated: {options: {lower: 0}}
heckman: {options: {selection: binary ~ x + z + iv1, method: two_step}}
ordered_logit: {case: {formula: I((count > 1) + (count > 3)) ~ x + z}}
ordered_probit: {case: {formula: I((count > 1) + (count > 3)) ~ x + z}}
multinomial: {case: {formula: group ~ x + z}}
conditional_logit: {options: {group: firm}, case: {formula: "I(w == max(w, by = firm)) ~ x + z"}}
duration: {options: {event: binary}, case: {formula: w ~ x + z}}
cox: {options: {event: binary}, case: {formula: w ~ x + z}}
likelihood_ratio: {options: {smaller: other}}
overdispersion: {case: {formula: count ~ x + z, keys: "estimator: poisson"}}
j_test: {options: {other: other}, case: {formula: y ~ x, other: "formula: y ~ z"}}
cox_test: {options: {other: other}, case: {formula: y ~ x, other: "formula: y ~ z"}}
encompassing: {options: {other: other}, case: {formula: y ~ x, other: "formula: y ~ z"}}
opg: {case: {formula: binary ~ x + z, keys: "estimator: logit"}}
proportional_hazards: {case: {formula: w ~ x + z, keys: "estimator: cox"}}
survival_plot: {case: {formula: w ~ x + z, keys: "estimator: cox"}}
hausman_mcfadden:
  options: {other: other}
  case:
    formula: I((count > 1) + (count > 3)) ~ x
    keys: "estimator: multinomial"
    other: "formula: I((count > 1) + (count > 3)) ~ x, estimator: multinomial, subset: count < 4"
quasi: {case: {formula: count ~ x + z, keys: "estimator: poisson"}}
