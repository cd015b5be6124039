title: Can matching recover the result of an experiment?
subtitle: The National Supported Work programme, after LaLonde (1986) and Dehejia and Wahba (1999)

dataset:
  path: data/training.csv
  source: LaLonde (1986) and Dehejia and Wahba (1999), by way of MatchIt
  labels:
    treat: Training
    age: Age
    educ: Years of school
    race: Race
    married: Married
    nodegree: No diploma
    re74: Earnings in 1974
    re75: Earnings in 1975
    re78: Earnings in 1978
  units: {re78: dollars}

params:
  covariates: [age, educ, race, married, nodegree, re74, re75]

models:
  raw: {label: Unadjusted, formula: re78 ~ treat, tests: []}
  nearest:
    label: Nearest neighbour
    formula: re78 ~ treat
    weights: match_weight
    transforms:
      - match: treat ~ $covariates
  kernel:
    label: Kernel
    from: nearest
    transforms:
      - match: {formula: treat ~ $covariates, method: kernel}
  entropy:
    label: Entropy
    from: nearest
    transforms:
      - match: {formula: treat ~ $covariates, method: entropy}
  richer:
    label: Richer logit
    from: nearest
    transforms:
      - match: treat ~ $covariates + I(age^2) + I(age^3) + I(educ^2) + I(re74 == 0) + I(re75 == 0) + educ:re74

outputs:
  - text: |
      ## The question
      The programme chose its trainees at random, and the experiment puts the effect on earnings at 1,794 dollars.
      LaLonde replaced the experiment's controls with men from a survey. With these 429 men, the
      difference in mean earnings is {{ raw.coef.treat }} dollars. Dehejia and Wahba asked whether matching
      on the propensity score brings the experiment's answer back.

      ## Are the groups alike?
  - balance: nearest
  - overlap_plot: nearest
  - text: |
      ## The estimates
      With the plain logit, each method turns the sign, and each interval holds the experiment's result.
      But few of the surveyed men resemble the trainees, so the intervals are wide and the answer is fragile:
      with powers and an interaction in the logit, the nearest neighbour gives {{ richer.coef.treat }} dollars.
      The matched estimates are ours, and not the ones in Dehejia and Wahba's paper.
  - compare: {models: [raw, nearest, kernel, entropy, richer], keep: treat, statistics: [n]}
  - coef_plot: {models: [raw, nearest, kernel, entropy, richer], keep: treat}
