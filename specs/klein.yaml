title: Klein’s Model I
subtitle: A Keynesian system for the United States, 1921–1941

dataset:
  path: data/klein.csv
  time: year
  source: Klein (1950), by way of Greene (2003)
  labels:
    consumption: Consumption
    invest: Investment
    pwage: Private wages
    cprofits: Profits
    wages: All wages
    capital: Opening capital stock
    gnp: National product
    gwage: Government wages
    gexpenditure: Government spending
    taxes: Taxes
    trend: Years since 1931

transforms:
  - derive: {wages: pwage + gwage, trend: year - 1931}

models:
  system:
    label: Three-stage least squares
    formula:
      - consumption ~ cprofits + lag(cprofits) + wages
      - invest ~ cprofits + lag(cprofits) + capital
      - pwage ~ gnp + lag(gnp) + trend
    estimator:
      three_stage: [gexpenditure, taxes, gwage, trend, capital, lag(cprofits), lag(gnp)]
    tests:
      - hansen
      - hypothesis: consumption.cprofits = invest.cprofits

outputs:
  - text: |
      ## The system
      Consumption depends on profits and wages, investment on profits and the capital stock, and private wages on
      the national product. Spending in turn makes up that product, so profits, wages and product are all endogenous.
      The government's accounts, the trend and last year's values serve as instruments.

      A further dollar of wages adds {{ system.coef["consumption.wages"] }} dollars to consumption, before any feedback.
  - coefficients: system
  - system_fit: system
  - text: |
      ## Tests across the equations
      The first test asks whether all the instruments agree. The second asks whether this year's profits move
      consumption and investment alike. Both are large-sample tests, and there are only {{ system.stats.n }} years.
  - tests: system
