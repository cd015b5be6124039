title: Investment in a panel of firms
subtitle: Eleven US firms, 1935–1954

dataset:
  path: data/investment.csv
  unit: firm
  time: year
  source: Grunfeld (1958)
  labels: {invest: Gross investment, value: Market value, capital: Capital stock, firm: Firm, year: Year}

models:
  pooled:
    label: Pooled
    formula: invest ~ value + capital
    se: {cluster: firm}
    tests: []
  fixed:
    label: Fixed effects
    formula: invest ~ value + capital | firm
    se: {cluster: firm}
    tests: []
  two_way:
    label: Two-way effects
    formula: invest ~ value + capital | firm + year
    se: {cluster: firm}
    tests: []
  random:
    label: Random effects
    formula: invest ~ value + capital
    estimator: random_effects
    se: {cluster: firm}
    tests:
      - hausman: fixed

outputs:
  - text: |
      ## Four estimates
      Within a firm, one more dollar of market value goes with {{ round(100 * fixed.coef.value) }} cents more investment.
  - compare: [pooled, fixed, two_way, random]
  - coef_plot: [pooled, fixed, two_way, random]
  - text: |
      ## Fixed or random effects
      Random effects is the more precise, but is consistent only if the firms' effects are unrelated to the regressors.
  - tests: random
