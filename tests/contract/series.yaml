arima: {options: {order: [1, 0, 0]}, case: {formula: y ~ x, keys: "forecast: {steps: 2, at: {x: 10}}"}}
ardl: {case: {formula: "y ~ x + lag(y, 1:3)"}}
garch: {case: {formula: "I(z * (1 + 3 * (period > 1960))) ~ x"}}
var: {case: {formula: "cbind(y, x) ~ 1", keys: "forecast: 2"}}
vecm: {case: {formula: "cbind(y, x) ~ 1"}}
granger: {options: x, case: {formula: "y ~ lag(x, 1:2)"}}
portmanteau: {case: &var {formula: "cbind(y, x) ~ 1", keys: "estimator: var, forecast: 2"}}
impulse_plot: {case: *var}
variance_shares: {case: *var}
lag_choice: {case: *var}
forecasts: {case: *var}
forecast_plot: {case: *var}
volatility_plot: {case: {formula: "I(z * (1 + 3 * (period > 1960))) ~ x", keys: "estimator: garch"}}
stability_plot: {case: {formula: y ~ x, keys: "tests: [qlr, cusum]"}}
cointegration_rank: {case: {formula: y ~ x, keys: "tests: [johansen]"}}
correlogram: {options: y}
lag_order: {options: [y, x]}
compare_forecasts:
  options: [m, other]
  case: {formula: y ~ lag(y), keys: "forecast: {steps: 2, backtest: 8}", other: "formula: y ~ 1, forecast: {steps: 2, backtest: 8}"}
