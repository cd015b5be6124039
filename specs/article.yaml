title: Does the Solow model explain differences in income?
subtitle: A replication
style: journal
paper: Letter
bibliography: papers.bib
appendix: false
footer: false
formats: [pdf, docx, tex]
abstract: >
  We repeat the cross-country regressions of @mankiw1992. Saving and population growth account for
  {{ round(100 * solow.stats.r_squared) }}% of the variation in log income, but imply a share of capital of
  {{ round(restricted.estimates.α, 2) }}. With schooling added, the implied share falls to
  {{ round(human.estimates.α, 2) }}, near the third that national accounts show.
keywords: [economic growth, Solow model, human capital]
tables: {decimals: 2, statistics: [n, adj_r_squared]}
charts: {black_and_white: true, width: 12, height: 7}

dataset:
  path: data/growth.csv
  labels:
    {income: Log income, saving: Log investment rate, dilution: "Log of n + g + δ", schooling: Log schooling rate, oecd: OECD member}
transforms:
  - filter: oil == "no"
  - derive:
      income: log(gdp85)
      saving: log(invest / 100)
      dilution: log(popgrowth / 100 + 0.05)
      schooling: log(school / 100)

defaults: {se: robust, tests: []}
models:
  solow: {formula: income ~ saving + dilution, label: Non-oil, tests: [hypothesis: saving + dilution = 0]}
  solow_oecd: {from: solow, label: OECD, subset: oecd == "yes"}
  full: {formula: income ~ saving + dilution + schooling, label: Non-oil}
  full_oecd: {from: full, label: OECD, subset: oecd == "yes"}
  restricted:
    label: Textbook
    formula: income ~ k
    transforms: [derive: {k: saving - dilution}]
    estimates: {α: k / (1 + k)}
  human:
    label: Augmented
    formula: income ~ k + h
    transforms: [derive: {k: saving - dilution, h: schooling - dilution}]
    estimates: {α: k / (1 + k + h), β: h / (1 + k + h)}

outputs:
  - text: |
      ## Introduction
      In the model of @solow1956, a country is richer if it saves more and if its population grows more slowly. The model
      also says by how much. @mankiw1992 tested this across countries, and we repeat their test. Section @theory states
      the model, and Section @results gives the estimates.

      ## The model {#theory}
      Let $s_k$ and $s_h$ be the shares of output that are invested in physical and human capital, and let $\alpha$ and
      $\beta$ be their shares of income. In the steady state, income per worker is

      $$\ln y = a + \frac{\alpha}{1 - \alpha - \beta} \ln \frac{s_k}{n + g + \delta}
      + \frac{\beta}{1 - \alpha - \beta} \ln \frac{s_h}{n + g + \delta} + \varepsilon,$$ {#steady}

      where $n$ is the growth of the population and $g + \delta = 0.05$. The textbook model has $\beta = 0$.

      ## Data
      The sample is the {{ solow.stats.n }} countries for which oil is not the main industry.[^1] Income is GDP per
      working-age person in 1985. The rates are averages over 1960–1985. @described summarises them.

      [^1]: The data are those of @durlauf1995, so the estimates may differ slightly from the original ones.
  - describe: {columns: [income, saving, dilution, schooling], title: Summary statistics, id: described}
  - text: |
      ## Results {#results}
      In column (1) of @free, both slopes have the predicted sign. That they are equal and opposite is not rejected
      ($p = \val{round(solow.tests.hypothesis.p_value, 2)}$). Column (3) adds schooling, which lowers the coefficient on
      investment from {{ round(solow.coef.saving, 2) }} to {{ round(full.coef.saving, 2) }}. @partial shows that its
      association with income does not rest on a few countries.
  - compare:
      models: [solow, solow_oecd, full, full_oecd]
      groups: {Textbook model: 2, With human capital: 2}
      title: Income, saving and population growth
      id: free
  - partial_plot: {model: full, terms: schooling, title: "Income and schooling, given the other regressors", id: partial}
  - text: |
      @shares imposes the restrictions of equation @steady. The textbook model needs a share of capital far above a third.
      The augmented model does not.
  - compare:
      models: [restricted, human]
      keep: [α, β]
      rename: {α: "Physical capital, α", β: "Human capital, β"}
      title: The implied shares $\alpha$ and $\beta$
      id: shares
  - text: |
      ## Conclusion
      With human capital, the model fits the differences in income with plausible shares. These are associations:
      saving and schooling may themselves respond to income, and countries need not share one technology [@durlauf1995].
