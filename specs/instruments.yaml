title: The demand for cigarettes
subtitle: 48 US states, 1995

dataset:
  path: data/cigarettes.csv
  source: Stock and Watson (2007)
  labels:
    packs: Packs per head
    real_price: Real price
    real_income: Real income per head
    sales_tax: Sales tax
    excise: Excise tax

transforms:
  - filter: year == 1995
  - derive:
      real_price: price / cpi
      real_income: income / population / cpi
      sales_tax: (taxs - tax) / cpi
      excise: tax / cpi

models:
  plain:
    label: Least squares
    formula: log(packs) ~ log(real_income) + log(real_price)
    se: robust
    tests: []
  demand:
    label: Instrumented
    formula: log(packs) ~ log(real_income) | log(real_price) ~ sales_tax + excise
    se: robust
    tests: [weak_instruments, wu_hausman, sargan]

outputs:
  - text: |
      ## The price elasticity
      Price responds to demand, so two taxes serve as its instruments.
      The elasticity is then {{ demand.coef["log(real_price)"] }}.
  - compare: [plain, demand]
  - text: |
      ## Are the instruments strong and valid?
  - first_stage: demand
  - tests: demand
