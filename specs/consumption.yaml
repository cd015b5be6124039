title: The Keynesian consumption function
subtitle: United States, 1970–1979

dataset:
  path: data/consumption.csv
  time: year
  source: Economic Report of the President, 1984
  labels: {year: Year, income: Disposable income, consumption: Personal consumption}
  units: {income: billion 1972 dollars, consumption: billion 1972 dollars}

models:
  keynes:
    label: Linear
    formula: consumption ~ income
    estimates:
      multiplier: 1 / (1 - income)
    predict: [{income: 900}, {income: 1100}]
  elasticity:
    label: Constant elasticity
    formula: log_consumption ~ log_income
    transforms:
      - log: [income, consumption]
    tests: []
  demeaned:
    label: Demeaned
    formula: demean_consumption ~ demean_income
    transforms:
      - demean: [income, consumption]
      - origin
    tests: []
  proportional:
    label: Through the origin
    formula: consumption ~ income
    transforms: [origin]
    tests: []

expect:
  - keynes.coef.income > 0 & keynes.coef.income < 1

outputs:
  - text: |
      ## The fitted function
      Of each extra dollar of income, {{ round(100 * keynes.coef.income) }} cents were spent.
  - equation: {model: keynes, symbols: {consumption: C, income: X}}
