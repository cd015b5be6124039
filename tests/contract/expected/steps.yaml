# The tests and outputs that must give a result, not a refusal, in each estimator's case. More may do so.
every estimator: [assumptions, cautions, changes, coef_plot, coefficients, compare, correlations, data,
  definitions, describe, histogram, interpretation, sample, save_data, scatter_plot, series_plot, summary,
  text, trend]
aipw: [balance, overlap_plot]
ardl: [acf_plot, anova, arch_lm, breusch_godfrey, breusch_pagan, chow, cusum, derivation, equation, fit_plot,
  goldfeld_quandt, harvey_collier, hypothesis, influence, jarque_bera, lag_choice, leverage_plot, ljung_box,
  marginal_effects, model_table, partial_plot, qlr, qq_plot, rainbow, reset, residual_plot,
  scale_location_plot, shapiro_wilk, simulation, tests, vif, white]
arima: [acf_plot, arch_lm, forecast_plot, forecasts, hypothesis, jarque_bera, ljung_box, residual_plot, tests]
conditional_logit: [acf_plot, hypothesis, model_table, residual_plot]
cox: [hypothesis, marginal_effects, proportional_hazards, survival_plot]
did: [event_plot, model_table, pretrend, tests]
duration: [acf_plot, fit_plot, hypothesis, marginal_effects, residual_plot, survival_plot]
dynamic_panel: [arellano_bond, hansen, hypothesis, placebo, tests]
garch: [acf_plot, arch_lm, fit_plot, hypothesis, jarque_bera, ljung_box, marginal_effects, model_table,
  residual_plot, tests, volatility_plot]
heckman: [marginal_effects, tests]
hurdle: [acf_plot, fit_plot, hypothesis, marginal_effects, residual_plot]
logit: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, residual_plot, vif]
multinomial: [marginal_effects]
negative_binomial: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, residual_plot, vif]
nls: [acf_plot, equation, fit_plot, marginal_effects, qq_plot, residual_plot, scale_location_plot]
ols: [acf_plot, adf, anova, arch_lm, breusch_godfrey, breusch_pagan, chow, correlogram, cusum, derivation,
  df_gls, durbin_watson, engle_granger, equation, fit_plot, goldfeld_quandt, harvey_collier, hypothesis,
  influence, jarque_bera, johansen, kpss, leverage_plot, likelihood_ratio, ljung_box, marginal_effects,
  nested, partial_plot, phillips_perron, qlr, qq_plot, rainbow, reset, residual_plot, scale_location_plot,
  shapiro_wilk, simulation, spec_curve, tests, unit_roots, vif, white]
ordered_logit: [hypothesis, marginal_effects]
ordered_probit: [hypothesis, marginal_effects]
poisson: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, overdispersion, residual_plot,
  vif]
prais_winsten: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, residual_plot, vif]
probit: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, residual_plot, vif]
quantile: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, residual_plot, vif]
random_effects: [acf_plot, chow, equation, fit_plot, hypothesis, marginal_effects, pesaran_cd, placebo,
  residual_plot, unit_effects_f, unit_effects_lm, vif, wooldridge]
rd: [bandwidth_plot, density_plot, manipulation, model_table, rd_plot, tests]
sur: [independent_equations, marginal_effects, model_table, system_fit, tests]
three_stage: [hansen, model_table, system_fit, tests]
tobit: [acf_plot, fit_plot, hypothesis, marginal_effects, residual_plot]
truncated: [acf_plot, fit_plot, hypothesis, marginal_effects, residual_plot]
var: [forecast_plot, forecasts, granger, impulse_plot, independent_equations, lag_choice, model_table,
  portmanteau, tests, variance_shares]
vecm: [cointegration_rank, impulse_plot, independent_equations, model_table, portmanteau, tests,
  variance_shares]
zero_inflated: [acf_plot, fit_plot, hypothesis, marginal_effects, residual_plot]
