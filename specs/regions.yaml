# One report for each of the nine census divisions, and an index page that sets them side by side.
title: Okun's law in the {{ $region }} states
formats: [html]
for_each: region
params: {last_year: 1986}

dataset:
  path: data/state_product.csv
  unit: state
  time: year
  labels: {growth: Growth of gross state product, change: Change in the unemployment rate}
  units: {growth: percent, change: percentage points}
  source: Munnell (1990), as distributed with Baltagi's Econometric Analysis of Panel Data and R's plm package

transforms:
  - derive:
      growth: 100 * diff(log(product))
      change: diff(unemployment)
  - filter: year <= $last_year

models:
  okun:
    formula: change ~ growth
    se: {cluster: year}   # neighbouring states share each year's shocks
    focus: growth
    tests:
      - reset: {optional: true}

expect:
  - okun.coef.growth < 0
  - {check: max(year) >= $last_year, message: The latest year has not arrived}
  - {check: n() >= 30, message: Too few rows arrived}
  - {check: unemployment > 0 & unemployment < 30, message: An unemployment rate is not plausible}

outputs:
  - text: |
      ## Result
      One more point of growth goes with a change of {{ okun.coef.growth }} points in the unemployment rate.
  - summary
  - coefficients: okun
  - fit_plot: okun
  - text: "## What changed"
  - changes
  - trend
