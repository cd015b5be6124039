title: Minimum wages and teen employment
subtitle: Callaway and Sant’Anna (2021), on their public sample of 500 US counties

dataset:
  path: data/minimum_wage.csv
  unit: county
  time: year
  source: Callaway and Sant’Anna (2021); mpdta in the R package did
  labels:
    employment: Teen employment
    population: Population
    raised: Higher minimum wage
    county: County
    state: State
    year: Year

models:
  group_time:
    label: Callaway–Sant’Anna
    formula: log(employment) ~ raised
    estimator: did
  adjusted: {from: group_time, label: Doubly robust, formula: . ~ . + log(population)}
  sun_abraham: {from: group_time, label: Sun–Abraham, estimator: {did: sun_abraham}}
  imputation: {from: group_time, label: Imputation, estimator: {did: imputation}}
  two_way: {from: group_time, label: Two-way effects, estimator: {did: twfe}}
  by_state: {from: group_time, label: Clustered by state, se: {cluster: state}}

outputs:
  - text: |
      ## The design
      From 2003 until mid-2007 the federal minimum wage stayed the same, while some states raised their own. We compare
      teen employment in the counties of those states with that in counties that kept the federal minimum.
      The paper uses more counties, years and covariates than its public sample has, so its figures differ from these.
  - model_table: {model: group_time, keep: cohorts}
  - text: "## The effect"
  - interpretation: group_time
  - event_plot: group_time
  - text: |
      ## Other methods
      Every method finds a fall in employment. Two-way effects give the smallest, {{ round(two_way.coef.ATT, 3) }} in logs.
  - compare: {models: [group_time, adjusted, sun_abraham, imputation, two_way], tests: [pretrend]}
  - event_plot: [group_time, imputation, two_way]
  - text: |
      ## What it rests on
      States set the minimum wage, so errors by county may claim too much. Clustering by state takes the standard error
      from {{ round(group_time.se.ATT, 3) }} to {{ round(by_state.se.ATT, 3) }}. The effects two and three years after
      the rise come from one state alone, so no standard error can say how they would vary between states.
  - coefficients: by_state
  - assumptions: group_time
