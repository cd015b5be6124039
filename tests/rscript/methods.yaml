# Each entry is a spec. R must agree on every model's n, estimates and errors.
least_squares:
  dataset: DATA/wages.csv
  transforms: [{derive: {w: 1 + age %% 3, twice: 2 * education}}, {factor: {column: occupation, reference: worker}}]
  models:
    hc0: {formula: log(wage) ~ education * occupation, se: hc0}
    hc2: {formula: "wage ~ 0 + gender + poly(age, 2)", se: hc2, weights: w}
    hc3: {formula: wage ~ education + I(age > 30) + offset(age), se: hc3, weights: age %% 3}
    collinear: {formula: wage ~ education + twice + sector, se: {cluster: [age, education]}}
    groups: {formula: wage ~ education, by: "c(gender, union)", subset: age > 20}
    indicators: {formula: "wage ~ i(sector, education, ref = 'other') + i(gender) | age", se: robust}
    nested: {formula: wage ~ gender / education | age^union + sector, se: hc0, weights: w}
    iv: {formula: log(wage) ~ gender | education ~ occupation, weights: w}
    iv_effects: {formula: log(wage) ~ gender | age | education ~ occupation, se: {cluster: age}}
    wild: {formula: wage ~ education, se: {wild_bootstrap: occupation}}
    curve: {formula: wage ~ a + b * education^c, estimator: {nls: {a: 4, b: 0.1, c: 2}}, se: robust}
panels:
  dataset: {path: DATA/uk_firms.csv, unit: firm, time: year}
  transforms: [{filter: "!(firm %% 7 == 0 & year == 1980)"}]
  models:
    lags: {formula: "log(emp) ~ lag(log(emp), 1:2) + diff(wage) + lead(capital)", se: newey_west}
    within: {formula: emp ~ lag(wage) | firm + year, se: {cluster: [firm, year]}}
    slopes: {formula: "emp ~ wage | firm[year]", se: {cluster: firm}}
    trends: "emp ~ wage | firm[year] + year"
    trends_clustered: {formula: "emp ~ wage | firm[year] + year", se: {cluster: firm}}
    apart: {formula: emp ~ wage | firm + sector^year, se: robust}
    three_ways: {formula: emp ~ wage | firm + year + sector^year, se: {cluster: firm}}
    only_instrumented: emp ~ 1 | firm | wage ~ lag(wage) + output
    far_from_zero: emp ~ I(year + 1e9)
    kraay: {formula: emp ~ wage | firm, se: driscoll_kraay}
    bartlett: {formula: emp ~ wage | firm, se: {newey_west: 2}}
    random: {formula: log(emp) ~ log(wage), estimator: random_effects}
    random_robust: {formula: log(emp) ~ log(wage), estimator: {random_effects: sector}, se: {cluster: year}}
    demeaned: {formula: demean_emp ~ demean_wage, transforms: [{demean: {columns: [emp, wage], by: firm}}]}
    first: {formula: emp ~ capital, by: sector}
    second: {formula: residuals(first) ~ lag(fitted(first)) + wage}
    yearly:
      formula: emp ~ lag(emp) + firms
      transforms: [{aggregate: {by: [sector, year], values: {emp: sum(emp), firms: n()}}}, {filter: sector == 4}]
    dummies: {formula: "emp ~ wage + I(firm %% 2):factor(year) | firm + year", se: {cluster: firm}}
    trimmed: {formula: emp ~ wage, transforms: [{winsorize: {columns: [emp, wage], share: 0.1, by: year}}]}
dynamic:
  dataset: {path: DATA/uk_firms.csv, unit: firm, time: year}
  models:
    two_steps: {formula: "log(emp) ~ lag(log(emp), 1:2) + lag(log(wage), 0:1) | year", estimator: dynamic_panel}
    collapsed:
      formula: log(emp) ~ lag(log(emp)) + log(wage)
      estimator: {dynamic_panel: {steps: 1, collapse: true, instruments: log(wage), lags: [2, 4]}}
counts:
  dataset: DATA/boating.csv
  transforms: [{derive: {w: 1 + income %% 3}}]
  defaults: {formula: trips ~ quality + ski + costS}
  models:
    poisson: {estimator: poisson, formula: trips ~ quality + offset(log(income)), se: {cluster: income}, weights: w}
    opg: {estimator: poisson, se: opg}
    absorbed: {estimator: poisson, formula: trips ~ costS + ski | income}
    absorbed_logit: {estimator: logit, formula: ski ~ costS | quality, se: {cluster: income}}
    probit: {estimator: probit, formula: I(trips > 0) ~ costS + ski, se: robust, weights: w}
    negative_binomial: {estimator: negative_binomial, se: robust, weights: w}
    hurdle: {estimator: {hurdle: {zero: quality + income}}, se: {cluster: income}}
    zero_inflated: {estimator: {zero_inflated: {zero: quality, distribution: negative_binomial}}}
    tobit: {estimator: tobit, se: robust}
    two_limits: {estimator: {tobit: {upper: 10}}, formula: "pmin(trips, 10) ~ quality", weights: w}
choices:
  dataset: DATA/bank_jobs.csv
  transforms: [{factor: {column: job, levels: [custodial, admin, manage]}}]
  defaults: {formula: job ~ education + minority}
  models:
    ordered_logit: {estimator: ordered_logit}
    ordered_probit: {estimator: ordered_probit, se: robust, weights: 1 + education %% 3}
    multinomial: {estimator: multinomial, se: {cluster: education}}
travel:
  dataset: DATA/travel.csv
  models: {choice: {formula: choice ~ mode + gcost + wait, estimator: {conditional_logit: individual}}}
durations:
  dataset: DATA/first_births.csv
  defaults: {formula: age ~ education + immigrant}
  models:
    weibull: {estimator: {duration: {event: birth}}, se: {cluster: siblings}}
    exponential: {estimator: {duration: {event: birth, distribution: exponential}}}
    cox: {estimator: {cox: {event: birth}}}
    cox_clustered: {estimator: {cox: {event: birth}}, se: {cluster: siblings}}
    cox_robust: {estimator: {cox: {event: birth}}, se: robust}
firms:
  dataset: {path: DATA/investment.csv, unit: firm, time: year}
  models:
    quantiles: {formula: invest ~ value + capital, estimator: {quantile: [0.5, 0.9]}}
    two_way: {formula: invest ~ value + capital, estimator: {random_effects: {effect: both}}}
    sur: {formula: [invest ~ value, capital ~ lag(value)], estimator: {sur: {iterate: true}}}
series:
  dataset: {path: DATA/us_macro.csv, time: quarter}
  models:
    newey_west: {formula: unemp ~ tbill + factor(quarter(quarter)), se: newey_west, subset: quarter >= "1960Q1"}
    vecm: {formula: "cbind(log(consumption), log(dpi)) ~ 1", estimator: {vecm: {lags: 2}}}
    gaps: {formula: unemp ~ tbill, se: {newey_west: 3}, subset: year(quarter) != 1970}
    seasonal: {formula: log(gdp) ~ tbill, estimator: {arima: {order: [1, 1, 0], seasonal: [0, 0, 1], drift: true}}}
    walk: {formula: log(gdp) ~ 1, estimator: {arima: {order: [0, 1, 0]}}}
    var: {formula: "cbind(unemp, log(gdp)) ~ tbill", estimator: {var: {lags: 2, trend: true}}}
adoption:
  dataset: {path: DATA/minimum_wage.csv, unit: county, time: year}
  transforms: [{derive: {就业: log(employment)}}]
  defaults: {formula: 就业 ~ raised}
  models:
    not_yet: {estimator: {did: {controls: not_yet_treated}}, weights: 1 + county %% 7}
    all_adopt: {estimator: did, subset: first > 0}
    last_cohort: {estimator: {did: sun_abraham}, subset: first > 0, se: {cluster: state}}
    unbalanced: {estimator: {did: twfe}, subset: (county * 7 + year * 3) %% 11 != 0}
expressions:
  dataset: DATA/wages.csv
  params: {kinds: [sales, office], low: -2}
  transforms:
    - derive:
        gappy: ifelse(age %% 7 == 0, NA, age)
        group: ifelse(age %% 11 == 0, NA, sector)
        code: paste0(substr(sector, 1, 2), "-", education * 10000)
    - rename: {experience: years worked, age: Age}
  models:
    summaries: wage ~ mean(gappy, by = group) + sum(gappy, by = c(gender, education)) + n(by = Age) + scale(gappy)
    ranks: wage ~ rank(gappy) + ntile(gappy, 4, by = gender) + cumsum(1, by = sector) + I(wage > quantile(wage, 0.3))
    picks: wage ~ first(Age, by = education) + last(gappy, by = Age, na.rm = TRUE) + n_distinct(gappy, by = occupation)
    choices: wage ~ case_when(gappy < 30 ~ "a", Age > 50 ~ "b", .default = "c") + coalesce(gappy, 0) + cut(education, c(0, 11, 12, Inf))
    text: wage ~ grepl("^ma-1[0-9]", code) + endsWith(code, "20000") + I(occupation %in% $kinds) + I(Age %in% 20:25)
    arithmetic: wage ~ I($low^2 * `years worked`) + I(2 * I(Age + education^2)) + round(log(Age, 2), 1) + I(scale(Age)^2)
