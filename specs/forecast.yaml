title: Forecasting US unemployment
subtitle: Three models, fitted up to 1998 and compared with what happened

dataset:
  path: data/us_macro.csv
  time: quarter
  source: Greene (2003)
  labels: {unemp: Unemployment, tbill: Treasury bill rate}
  units: {unemp: percent, tbill: percent}

defaults:
  subset: quarter <= "1998Q4"
  forecast: {steps: 8, backtest: 12}

models:
  ar:
    label: Autoregression
    formula: unemp ~ lag(unemp, 1:8)
    estimator: {ardl: {lags: bic}}
    tests: [{ljung_box: 12}, arch_lm, qlr]
  arima:
    label: ARIMA
    formula: unemp ~ 1
    estimator: {arima: {order: [2, 0, 1]}}
  var:
    label: VAR
    formula: cbind(unemp, tbill) ~ 1
    estimator: {var: {lags: bic, horizon: 16}}

outputs:
  - text: |
      # The series

      The models are fitted to the quarters up to the end of 1998, and forecast the next eight.
      The tests and the correlogram in this section use all of the data.
  - series_plot: [unemp, tbill]
  - unit_roots: [unemp, tbill]
  - correlogram: unemp
  - text: "# An autoregression"
  - lag_choice: ar
  - coefficients: ar
  - tests: ar
  - stability_plot: ar
  - forecast_plot: ar
  - forecasts: ar
  - text: "# An ARIMA model"
  - coefficients: arima
  - forecast_plot: arima
  - text: "# A vector autoregression"
  - tests: var
  - impulse_plot: var
  - variance_shares: var
  - forecast_plot: var
  - text: |
      # Which forecasts best?

      Over the eight quarters, the root mean squared error of unemployment is
      {{ ar.tables.forecast_accuracy[1].rmse }} for the autoregression,
      {{ arima.tables.forecast_accuracy[1].rmse }} for ARIMA and
      {{ var.tables.forecast_accuracy[1].rmse }} for the VAR.
      These errors all come from one starting date, so they are weak evidence for any one model.
