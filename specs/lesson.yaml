title: The simple regression model
subtitle: A lesson, worked on ten observations

dataset:
  path: data/consumption.csv
  time: year
  source: Economic Report of the President, 1984
  labels: {year: Year, trend: Years since 1970, income: Income, consumption: Consumption}
  units: {income: billion dollars, consumption: billion dollars}

transforms:
  - derive:
      trend: year - 1970

models:
  line:
    label: Line
    formula: consumption ~ income
    predict: [{income: 880}, {income: 1100}]
  log_level: {label: Log–level, formula: log(consumption) ~ income}
  level_log: {label: Level–log, formula: consumption ~ log(income)}
  log_log:
    label: Log–log
    formula: log(consumption) ~ log(income)
    predict: [{income: 880}]
  origin: {label: Through the origin, formula: consumption ~ 0 + income}
  mean: {label: Constant only, formula: consumption ~ 1}
  with_trend: {label: With a trend, formula: consumption ~ income + trend}

outputs:
  - text: |
      The model is $y_i = \alpha + \beta x_i + \varepsilon_i$. We never see $\alpha$, $\beta$ or the errors
      $\varepsilon_i$; we see $n$ pairs $(x_i, y_i)$, and from them compute estimates $a$ and $b$ and residuals $e_i$.
      This lesson does so by hand for American consumption and income in the 1970s, and then asks how far
      the estimates can be trusted.

      ## Fitting the line
  - derivation: {model: line, parts: [sums, estimates, minimum, properties]}
  - anova: line

  - text: "## How precise is it?"
  - derivation: {model: line, parts: [precision]}
  - coefficients: line
  - text: |
      The formulas for precision rest on assumptions that the algebra did not need.
  - assumptions: line

  - text: |
      ## Prediction

      The line estimates the mean of $y$ at a given $x$. A single new value also has its own error, so its interval is
      wider, and both intervals widen with the distance from $\bar{x}$.
  - fit_plot: line
  - predictions: line

  - text: |
      ## Functional forms

      "Linear" means linear in the parameters. The variables may be logarithms, and the slope's meaning changes
      with them.
  - interpretation: {model: line, terms: [income], title: Level–level}
  - interpretation: {model: log_level, terms: [income], caveat: false, title: Log–level}
  - interpretation: {model: level_log, terms: [income], caveat: false, title: Level–log}
  - interpretation: {model: log_log, terms: [income], caveat: false, title: "Log–log, or constant elasticity"}
  - predictions: log_log

  - text: "## Two special cases"
  - derivation: {model: origin, parts: [estimates], title: Through the origin}
  - derivation: {model: origin, parts: [properties]}
  - derivation: {model: mean, parts: [estimates], title: On a constant alone}

  - text: |
      ## Several regressors

      Nothing new is needed but notation. Here a time trend joins income.
  - derivation: {model: with_trend, parts: [matrix]}

  - text: "## What happens in repeated samples"
  - simulation: line

  - text: "## When an assumption fails"
  - simulation: {model: line, errors: skewed, parts: [sampling], title: Skewed errors}
  - simulation: {model: line, errors: heteroskedastic, parts: [sampling], title: Unequal variances}
