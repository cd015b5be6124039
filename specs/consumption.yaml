title: The Keynesian consumption function
subtitle: United States, 1970–1979

dataset:
  path: data/consumption.csv
  time: year
  source: Economic Report of the President, 1984
  labels: {year: Year, income: Disposable income, consumption: Consumption}
  units: {income: billion 1972 dollars, consumption: billion 1972 dollars}

models:
  keynes:
    label: Linear
    formula: consumption ~ income
    tests:
      # Each null hypothesis is the opposite of one of Keynes's conditions.
      - hypothesis: {null: (Intercept) <= 0, id: alpha, title: "The intercept, α"}
      - hypothesis: {null: income <= 0, id: above_zero, title: "The slope, β"}
      - hypothesis: {null: income >= 1, id: below_one, title: "The slope, β"}
      - reset
      - breusch_pagan
      - breusch_godfrey
      - jarque_bera
    predict: [{income: 900}, {income: 1100}]
  elasticity:
    label: Log–log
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
    label: No intercept
    formula: consumption ~ income
    transforms: [origin]
    tests: []

# The words below were written for these findings. If other data overturn one, the build says so.
expect:
  - keynes.coef.income > 0 & keynes.coef.income < 1
  - keynes.conf_high.Intercept < 0
  - keynes.tests.above_zero.p_value < 0.05
  - keynes.tests.below_one.p_value > 0.05

outputs:
  - text: |
      Keynes held that people spend part, but not all, of any rise in income, and that they save a larger
      share as they grow richer. We test this on ten years of American data. An extra dollar of income goes
      with {{ round(100 * keynes.coef.income) }} cents of extra consumption, but the data cannot establish that
      the true figure is below a dollar, and they contradict the claim about the share saved.

      ## The theory

      Write $C$ for consumption and $X$ for disposable income. The simplest form of the theory is a line,

      $$C = \alpha + \beta X + \varepsilon,$$

      in which $\varepsilon$ stands for everything else that moves consumption. The slope $\beta$ is the marginal
      propensity to consume, and Keynes's first claim is that $0 < \beta < 1$. The share of income consumed is
      $C/X = \alpha/X + \beta$ on average, which falls as income rises only if $\alpha > 0$. That is his second claim.

      ## The data

      The series are annual and in constant prices. Income rose from {{ dataset.columns.income.min }} to
      {{ round(dataset.columns.income.max, 1) }} billion dollars over the decade, falling only in the recession of 1974,
      and consumption followed it closely.
  - data:
      columns: [income, consumption]
      title: Income and consumption
      caption: >-
        Some lecture notes print the income of 1975 as 847.9. That is a misprint for 874.9,
        the only value that reproduces the sums of squares printed beside it.
  - series_plot: [income, consumption]

  - text: |
      ## The fitted line

      Least squares gives
  - equation: {model: keynes, symbols: {consumption: C, income: X}}
  - coefficients: keynes
  - fit_plot: keynes
  - text: |
      The line accounts for {{ keynes.stats.ss_model }} of a total sum of squares of {{ keynes.stats.ss_total }},
      and leaves {{ keynes.stats.ss_residual }}. So close a fit is less impressive than it looks: any two series
      that both grow over a decade will be highly correlated.
  - anova: keynes

  - text: |
      ## Testing Keynes's conditions

      A condition is supported only if the data reject its opposite, so each test is one-sided and takes
      the opposite as its null hypothesis.
  - tests: {model: keynes, keep: [alpha, above_zero, below_one], title: One-sided tests of the three conditions}
  - text: |
      - **The data do not support $\alpha > 0$.** The intercept is {{ keynes.coef.Intercept }}, and its whole
        95% interval, from {{ round(keynes.conf_low.Intercept, 2) }} to {{ round(keynes.conf_high.Intercept, 2) }}, is below zero.
        The share consumed rose with income in these years. The intercept should not be read as consumption
        at zero income, which is far outside the data.
      - **They strongly support $\beta > 0$**, with $t = \val{keynes.tests.above_zero.statistic}$.
      - **They cannot establish $\beta < 1$.** The estimate, {{ round(keynes.coef.income, 3) }}, is below one,
        but by less than its standard error ($p = \val{keynes.tests.below_one.p_value}$). This does not show that
        Keynes was wrong, only that ten observations cannot tell {{ round(keynes.coef.income, 2) }} from 1.

      ## Other forms

      Three variations show how much depends on the form of the equation.
      In logarithms the slope is an elasticity: 1% more income goes with about
      {{ round(elasticity.coef.log_income, 2) }}% more consumption. An elasticity above one says again that
      the share consumed rose with income.

      Measuring both variables from their means removes the intercept and changes nothing else, because the
      least-squares line passes through the means. Forcing the line through the origin is different: it imposes
      $\alpha = 0$, and the slope falls to {{ round(proportional.coef.income, 3) }}, close to the average share
      consumed. Its uncentred $R^2$ is higher only because it is measured about zero; the comparable, centred one
      is {{ round(proportional.stats.r_squared_centered, 3) }}, against {{ round(keynes.stats.r_squared, 3) }}.
  - compare: {models: [keynes, elasticity, demeaned, proportional], title: Four forms of the consumption function}

  - text: |
      ## Checking the assumptions

      The tests above rest on the classical assumptions. The residuals can speak to only some of them.
  - assumptions: keynes
  - residual_plot: {model: keynes, against: time}
  - qq_plot: keynes

  - text: |
      ## A forecast

      At an income of {{ round(keynes.predictions[2].at.income) }} billion dollars the line predicts consumption of
      {{ keynes.predictions[2].fit }} billion, and a 95% interval for that year's value runs from
      {{ keynes.predictions[2].pred_low }} to {{ keynes.predictions[2].pred_high }}. Such an income is beyond any
      in the sample, so the interval is wider than at the centre, and it takes on trust that the line still holds.
  - predictions: keynes

  - text: |
      ## Conclusion

      In the 1970s each extra dollar of American income went with {{ round(100 * keynes.coef.income) }} cents of extra
      consumption, with a 95% interval of {{ round(100 * keynes.conf_low.income) }} to
      {{ round(100 * keynes.conf_high.income) }} cents. Of Keynes's three conditions, the data support
      $\beta > 0$, leave $\beta < 1$ open, and go against $\alpha > 0$.

      These findings describe one decade. They rest on {{ keynes.stats.n }} observations of two trending series, and
      since consumption is itself part of national income, the slope is an association: it need not be what
      a tax cut of one dollar would do.
