driscoll_kraay: {case: {formula: y ~ x + z, dataset: "time: year, unit: firm"}}
dynamic_panel:
  options: {lags: [2, 3], collapse: true}
  case: {formula: y ~ lag(y) + x, dataset: "time: year, unit: firm"}
arellano_bond:
  case:
    formula: y ~ lag(y) + x
    dataset: "time: year, unit: firm"
    keys: "estimator: {dynamic_panel: {lags: [2, 3], collapse: true}}"
hansen: {case: {formula: y ~ z | x ~ iv1 + iv2}}
sur: {case: {formula: "cbind(y, w) ~ x + z"}}
three_stage: {options: [z, iv1, iv2], case: {formula: "cbind(y, w) ~ x + z"}}
independent_equations: {case: {formula: "cbind(y, w) ~ x + z", keys: "estimator: sur"}}
system_fit: {case: {formula: "cbind(y, w) ~ x + z", keys: "estimator: sur"}}
wider: {options: {columns: [x, y], names_from: firm, by: year}}
