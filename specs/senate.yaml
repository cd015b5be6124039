title: Does winning a Senate seat help a party to keep it?
subtitle: US Senate elections, 1914–2010, after Cattaneo, Frandsen and Titiunik (2015)

dataset:
  path: data/senate.csv
  source: Cattaneo, Frandsen and Titiunik (2015), by way of rdrobust
  labels:
    vote: Democratic vote at the next election
    margin: Democratic margin of victory
    president: Democratic vote for president, last election
    last_vote: Democratic vote for the Senate, last election
  units: {vote: percentage points, margin: percentage points}

models:
  incumbency:
    label: Local linear
    formula: vote ~ margin
    estimator: {rd: 0}
  adjusted:
    label: With covariates and clusters
    from: incumbency
    formula: . ~ . + president + last_vote
    se: {cluster: state}
    tests: []

expect:
  - abs(incumbency.coef.jump - 7.414) < 0.001
