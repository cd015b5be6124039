title: Can reweighting recover the result of an experiment?
subtitle: The National Supported Work programme, after Hainmueller (2012)

dataset:
  path: data/training_cps.csv.gz
  source: LaLonde (1986) and Dehejia and Wahba (1999)
  labels:
    {treat: Training, age: Age, educ: Years of school, black: Black, hisp: Hispanic, married: Married,
     nodegree: No diploma, re74: Earnings in 1974, re75: Earnings in 1975, re78: Earnings in 1978,
     u74: No earnings in 1974, u75: No earnings in 1975}
  units: {re78: dollars}

params:
  covariates: [age, educ, black, hisp, married, nodegree, re74, re75, u74, u75]

transforms:
  - derive: {u74: re74 == 0, u75: re75 == 0}

models:
  raw: {label: Unadjusted, formula: re78 ~ treat, tests: []}
  nearest:
    label: Nearest neighbour
    formula: re78 ~ treat
    weights: match_weight
    transforms:
      - match: treat ~ $covariates
  means:
    label: Entropy, 10 terms
    from: nearest
    transforms:
      - match: {formula: treat ~ $covariates, method: entropy}
  moments:
    label: Entropy, 52 terms
    from: nearest
    transforms:
      - match:
          method: entropy
          formula: >
            treat ~ (age + educ + black + hisp + married + nodegree + re74 + re75 + u74 + u75)^2 + I(age^2) + I(educ^2)
            - educ:nodegree - black:hisp - re74:u74 - re75:u75 - re74:re75

outputs:
  - text: |
      ## The question
      The programme chose its trainees at random, and the experiment puts the effect on earnings at 1,794 dollars.
      LaLonde replaced the experiment's controls with men from the Current Population Survey. With these 15,992 men, the
      difference in mean earnings is {{ raw.coef.treat }} dollars. Can weights that make them resemble the trainees
      bring the experiment's answer back?

      ## Are the groups alike?
  - balance: nearest
  - overlap_plot: nearest
  - text: |
      ## The estimates
      Hainmueller weights the surveyed men so that 52 means, squares and products equal those of the trainees.
      That gives {{ moments.coef.treat }} dollars, and his paper reports 1,571.
      The other two methods are shown for comparison, and are not from the paper.
  - compare: {models: [raw, nearest, means, moments], keep: treat, statistics: [n]}
  - coef_plot: {models: [raw, nearest, means, moments], keep: treat}
