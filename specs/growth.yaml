title: The textbook Solow model
subtitle: Table I of Mankiw, Romer and Weil (1992)

dataset:
  path: data/growth.csv
  source: Mankiw, Romer and Weil (1992), by way of Durlauf and Johnson (1995)
  labels:
    income: log GDP per working-age person, 1985
    saving: ln(I/GDP)
    dilution: ln(n + g + δ)
    gap: ln(I/GDP) − ln(n + g + δ)

transforms:
  - derive:
      income: log(gdp85)
      saving: log(invest / 100)
      dilution: log(popgrowth / 100 + 0.05)
      gap: saving - dilution

models:
  non_oil: &free
    label: Non-oil
    formula: income ~ saving + dilution
    subset: oil == "no"
    tests:
      - hypothesis: {null: saving + dilution = 0, title: t test}
  intermediate: {<<: *free, label: Intermediate, subset: inter == "yes"}
  oecd: {<<: *free, label: OECD, subset: oecd == "yes"}
  non_oil_r: &restricted
    label: Non-oil
    formula: income ~ gap
    subset: oil == "no"
    tests: []
    estimates:
      Implied α: gap / (1 + gap)
  intermediate_r: {<<: *restricted, label: Intermediate, subset: inter == "yes"}
  oecd_r: {<<: *restricted, label: OECD, subset: oecd == "yes"}

outputs:
  - text: |
      In the Solow model's steady state, with $\alpha$ the share of capital and $g + \delta = 0.05$,

      $$\ln \frac{Y}{L} = a + \frac{\alpha}{1 - \alpha} \ln \frac{I}{GDP} - \frac{\alpha}{1 - \alpha} \ln(n + g + \delta) + \varepsilon.$$

      The two slopes should be equal and opposite, and $\alpha$ should be about a third.
  - compare: {models: [non_oil, intermediate, oecd], tests: true, title: Unrestricted regression}
  - compare: {models: [non_oil_r, intermediate_r, oecd_r], title: Restricted regression}
  - text: |
      Saving and population growth account for {{ round(100 * non_oil.stats.r_squared) }}% of the variation in log
      income across the non-oil countries. But the implied $\alpha$ there is
      {{ round(non_oil_r.estimates["Implied α"], 2) }}, far above a third, which led the authors to add human capital.
      The data are a later transcription, so the estimates may differ slightly from the printed ones.
