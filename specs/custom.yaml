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
    average_income: Income growth over a year
  units: {spending: percent a quarter, income: percent a quarter}

transforms:
  - derive:
      spending: 100 * diff(log(consumption))
      income: 100 * diff(log(dpi))
      winsorized_income: 100 * diff(log(dpi))
  - winsorize: {columns: [winsorized_income], share: 0.025}
  - moving_average: {columns: [income], periods: 4}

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
  smoothed:
    label: A year's income
    formula: spending ~ average_income
    se: newey_west
    tests: []

outputs:
  - text: |
      ## Do a few quarters decide the slope?
      A quarter in which income grows one point faster sees consumption grow {{ plain.coef.income }} points
      faster. With income's extremes pulled in, the slope is {{ winsorized.coef.winsorized_income }}; with less
      weight on large residuals, it is {{ huber.coef.income }}. On income's average growth over the last year,
      it is {{ smoothed.coef.average_income }}.
  - compare: [plain, winsorized, huber, smoothed]
  - text: |
      ## Is the relation stable?
      The runs test asks whether residuals of one sign come in spells (p-value: {{ plain.tests.runs.p_value }}).
      Their running sum would drift away from zero if the intercept had shifted.
  - tests: plain
  - cusum_plot: plain
