title: Who joins the labour force?
subtitle: 872 Swiss women, 1981

dataset:
  path: data/participation.csv
  source: Gerfin (1996)
  labels:
    participation: Participation
    income: Log non-labour income
    age: Age
    youngkids: Children under seven
    foreign: Foreigner
  units: {age: decades}

models:
  logit:
    label: Logit
    formula: participation ~ income + age + I(age^2) + youngkids + foreign
    estimator: logit
    estimates:
      Peak age: -10 * age / (2 * I(age^2))
    predict:
      - {income: 10.7, age: 3, youngkids: 0, foreign: "no"}
      - {income: 10.7, age: 3, youngkids: 2, foreign: "no"}
  probit:
    label: Probit
    formula: participation ~ income + age + I(age^2) + youngkids + foreign
    estimator: probit

outputs:
  - text: |
      ## The logit model
      Participation is likeliest at about {{ round(logit.estimates["Peak age"]) }} years of age.
  - coefficients: logit
  - predictions: logit
  - text: |
      ## Effects on the probability
      The coefficients of logit and probit are on different scales, but their average effects nearly agree.
  - marginal_effects: logit
  - marginal_effects: probit
