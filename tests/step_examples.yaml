# The specs that complete the examples of docs/steps.md. An example goes into the spec that lists its step, or else
# into the first. An estimator, an `se` or a test goes into the first model. Columns are renamed to those that the
# examples use, so the models need not make sense.
- dataset: &macro {path: data/us_macro.csv, time: quarter}
  transforms: &macro_columns
    - rename: {dpi: income, tbill: rate, unemp: inflation}
    - derive: {year: year(quarter)}
  models:
    keynes: consumption ~ income
    elasticity: log(consumption) ~ log(income)
    short: consumption ~ 1

- steps: [predictions, derivation, simulation, tests, compare, origin]
  dataset: data/consumption.csv
  models:
    keynes: {formula: consumption ~ income, predict: {income: 1000}, tests: [breusch_pagan]}
    elasticity: log(consumption) ~ log(income)

- steps: [cox_test, encompassing, j_test, granger, ardl]
  dataset: *macro
  transforms: *macro_columns
  models:
    m: consumption ~ income + lag(rate)
    habit: consumption ~ income + lag(consumption)

- steps: [forecast_plot, forecasts, model_table, stability_plot]
  dataset: *macro
  transforms: *macro_columns
  models:
    inflation: {formula: inflation ~ lag(inflation), forecast: 4, tests: [qlr]}

- steps: [var, portmanteau, impulse_plot, variance_shares, lag_choice]
  dataset: *macro
  transforms: *macro_columns
  models:
    economy: {formula: "cbind(inflation, rate) ~ 1", estimator: {var: {lags: bic}}}

- steps: [vecm, cointegration_rank]
  dataset: *macro
  models:
    economy: {formula: "cbind(consumption, dpi) ~ 1", estimator: {vecm: {rank: 1}}, tests: [johansen]}

- steps: [prais_winsten]
  dataset: *macro
  models: {m: diff(unemp) ~ diff(log(gdp))}

- steps: [nls]
  dataset: *macro
  transforms: [rename: {consumption: y, dpi: x}]
  models: {m: y ~ a + b * x^c}

- steps: [arima]
  dataset: {path: data/passengers.csv, time: month}
  models: {m: log(passengers) ~ 1}

- steps: [garch, volatility_plot]
  dataset: {path: data/mark_pound.csv, time: day}
  models: {returns: {formula: change ~ 1, estimator: garch}}

- steps: [winsorize, describe, histogram, scatter_plot, coef_plot, partial_plot, vif, save_data, mediation, spec_curve,
          across_models]
  dataset: data/wages.csv
  transforms: [derive: {hours: age, training: education}]
  models:
    simple: wage ~ education
    full: wage ~ education + experience
    wages: {from: full}
    first: experience ~ training
    second: wage ~ training + experience
    steps: wage ~ education + csw0(age)
  estimates: {gap: full.coef.education - simple.coef.education}

- steps: [quantile, quantile_plot, bootstrap]
  dataset: data/wages.csv
  models:
    simple: wage ~ education
    spread: {formula: wage ~ education, estimator: {quantile: [0.25, 0.75]}}

- steps: [cautions, key_estimates]
  dataset: *macro
  models: {keynes: {formula: consumption ~ dpi + I(dpi^2), tests: [reset]}}

- steps: [aggregate]
  dataset: data/state_product.csv
  transforms: [rename: {product: output}]

- steps: [rename]
  dataset: data/state_product.csv
  transforms: [rename: {state: Country Name, product: GDPC96}]

- steps: [join]
  dataset: data/cigarettes.csv
  transforms: [rename: {price: old_price}]

- steps: [longer]
  dataset: data/wide.csv

- steps: [wider]
  dataset: &firms {path: data/investment.csv, unit: firm, time: year}

- steps: [cluster, driscoll_kraay, wild_bootstrap, random_effects, unit_effects_f, unit_effects_lm, pesaran_cd, wooldridge]
  dataset: *firms
  models: {m: invest ~ value + capital}

- steps: [hausman]
  dataset: *firms
  models:
    random: {formula: invest ~ value + capital, estimator: random_effects}
    fixed: invest ~ value + capital | firm

- steps: [placebo, placebo_plot]
  dataset: *firms
  transforms: [derive: {treated: as.numeric(firm == "IBM" & year >= 1946)}]
  models:
    policy: {formula: invest ~ treated | firm + year, tests: [placebo: treated]}

- steps: [dynamic_panel, arellano_bond]
  dataset: {path: data/uk_firms.csv, unit: firm, time: year}
  models:
    m: {formula: log(emp) ~ lag(log(emp)) + log(wage), estimator: dynamic_panel}

- steps: [did, pretrend, event_plot]
  dataset: {path: data/minimum_wage.csv, unit: county, time: year}
  models:
    robust: {formula: log(employment) ~ raised, estimator: did}
    two_way: {formula: log(employment) ~ raised, estimator: {did: twfe}}

- steps: [rd, manipulation, rd_plot, bandwidth_plot, density_plot]
  dataset: data/senate.csv
  models:
    senate: {formula: vote ~ margin, estimator: {rd: 0}}

- steps: [match, aipw]
  dataset: data/training.csv
  transforms: [rename: {treat: treated, re75: income}]
  models: {m: re78 ~ treated + age}

- steps: [balance, overlap_plot]
  dataset: data/training.csv
  transforms: [match: treat ~ age + re75]
  models:
    training: {formula: re78 ~ treat, weights: match_weight}

- steps: [anderson_rubin, hansen, kleibergen_paap, sargan, weak_instruments, wu_hausman, first_stage]
  dataset: data/cigarettes.csv
  models: {demand: log(packs) ~ 1 | log(price) ~ tax + taxs}

- steps: [sur, three_stage, independent_equations, system_fit]
  dataset: {path: data/klein.csv, time: year}
  transforms: [rename: {gexpenditure: spending, cprofits: profits}]
  models:
    klein: {formula: [consumption ~ profits + taxes, invest ~ profits + lag(profits)], estimator: sur}

- steps: [logit, probit, marginal_effects, opg]
  dataset: data/participation.csv
  models:
    participation: {formula: participation ~ income + age, estimator: logit}

- steps: [poisson, negative_binomial, hurdle, zero_inflated, overdispersion, quasi]
  dataset: data/boating.csv
  models:
    m: {formula: trips ~ quality + ski, estimator: poisson}

- steps: [tobit, truncated]
  dataset: data/married_women.csv
  models: {m: I(hours / 40) ~ education + youngkids}

- steps: [heckman]
  dataset: data/married_women.csv
  transforms: [rename: {youngkids: children}]
  models: {m: log(wage) ~ education + experience}

- steps: [ordered_logit, ordered_probit, multinomial]
  dataset: data/bank_jobs.csv
  transforms: [factor: {column: job, levels: [custodial, admin, manage]}]
  models: {m: job ~ education}

- steps: [conditional_logit, hausman_mcfadden]
  dataset: data/travel.csv
  transforms: [rename: {individual: traveller}]
  models:
    all: {formula: choice ~ gcost + wait, estimator: {conditional_logit: traveller}}
    by_land: {from: all, subset: mode != "air", tests: []}

- steps: [cox, duration, proportional_hazards, survival_plot]
  dataset: data/first_births.csv
  transforms: [rename: {birth: found_job, immigrant: gender}, derive: {age: age - 10}]
  models:
    jobless: {formula: age ~ education + gender, estimator: {cox: {event: found_job}}}

- steps: [compare_forecasts]
  dataset: *macro
  defaults: {subset: year(quarter) < 2000, forecast: 4, tests: []}
  models:
    arima: {formula: unemp ~ 1, estimator: {arima: {order: [1, 0, 0]}}}
    random_walk: {formula: unemp ~ 1, estimator: {arima: {order: [0, 1, 0]}}}
