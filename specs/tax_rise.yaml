title: Did higher taxes cut smoking?
subtitle: A difference in differences for 48 US states, 1985 and 1995

dataset:
  path: data/cigarettes.csv
  source: Stock and Watson (2007)
  labels: {packs: Cigarette sales, rise: Tax rise, year: Year}
  units: {packs: packs a head}

transforms:
  - derive:
      rise: ifelse(max(tax, by = state) - min(tax, by = state) >= 20, "large", "small")
  - factor: {column: rise, reference: small}
  - factor: {column: year}

models:
  did:
    label: Difference in differences
    formula: packs ~ rise * year
    se: {cluster: state}
    tests: []

outputs:
  - text: |
      Between 1985 and 1995 the excise tax on a pack rose by 20 cents or more in half of the states, and by less in
      the others. Sales fell in both groups. The question is how much further they fell where the rise was large.
  - describe: {columns: packs, by: [rise, year]}
  - text: |
      The regression's interaction is the same number as the table's last cell. Its standard error is smaller,
      because clustering takes account of the same states appearing in both years.
  - coefficients: did
  - text: |
      That number is the effect of the larger rise only if sales in the two groups would otherwise have moved in parallel.
      Two years of data cannot check that, and states chose their own taxes.
