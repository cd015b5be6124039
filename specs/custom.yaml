# Four steps here are not built in: they are the files in plugins/, which is found in the working directory.
# Build this from the top of the checkout, or add `--plugins PATH`.
title: Consumption growth, with steps of our own
subtitle: A transform, an estimator, a test and a chart, each one short Python function

dataset:
  path: data/us_macro.csv
  time: quarter
  source: Greene (2003), US quarterly series, 1950–2000
  labels:
    spending: Consumption growth
    income: Income growth
    winsorized_income: Income growth, winsorized
  units: {spending: percent a quarter, income: percent a quarter}

transforms:
  - derive:
      spending: 100 * diff(log(consumption))
      income: 100 * diff(log(dpi))
  - winsorize: {columns: [income], share: 0.025}

models:
  plain:
    label: Least squares
    formula: spending ~ income
    se: robust
    tests: [runs, jarque_bera]
  winsorized:
    label: Winsorized
    formula: spending ~ winsorized_income
    se: robust
    tests: []
  huber:
    label: Huber
    formula: spending ~ income
    estimator: huber
    se: robust
    tests: []

outputs:
  - text: |
      ## Do a few quarters decide the slope?
      A quarter in which income grows one point faster sees consumption grow {{ plain.coef.income }} points
      faster. With income's extremes pulled in, the slope is {{ winsorized.coef.winsorized_income }}; with less
      weight on large residuals, it is {{ huber.coef.income }}.
  - compare: [plain, winsorized, huber]
  - text: |
      ## Is the relation stable?
      The runs test asks whether residuals of one sign come in spells (p-value: {{ plain.tests.runs.p_value }}).
      Their running sum would drift away from zero if the intercept had shifted.
  - tests: plain
  - cusum_plot: plain
