# The cases of methods.py. `data` is rows (the default), panel or series; simulated.py has their columns.
# A peer whose name begins with "R " is R code, and any other is Python code that sets `answer`.
# The answer is the statistic of the model's test, or its `stat`, or else the `field` (estimate) of the `term` (x0).
# `tolerance` is relative. It is wider than 1e-4 where the peer draws at random or has another convention.
sizes:
  - &many [2000, 200000]
  - &some [2000, 50000]
  - &few [1000, 10000]
  - &periods [300, 20000]

estimator:
  aipw:
    sizes: *many
    model: {formula: earnings ~ joined + x0 + x1 + x2, estimator: aipw}
    term: "."
    tolerance: 1e-3
    peers:
      R stats: |
        p <- fitted(glm(joined ~ x0 + x1 + x2, binomial, d))
        arm <- function(at, p) { m <- predict(lm(earnings ~ x0 + x1 + x2, d[d$joined == at, ]), d)
                                 m + (d$joined == at) * (d$earnings - m) / p }
        mean(arm(1, p) - arm(0, 1 - p))
  ardl:
    sizes: *periods
    data: series
    model: {formula: "lagged ~ lag(lagged, 1:4) + lag(x0, 0:4)", estimator: ardl}
    term: ^x0$
    tolerance: 1e-2
    peers:
      statsmodels: |
        from statsmodels.tsa.ardl import ardl_select_order
        answer = ardl_select_order(d.lagged, 4, d[["x0"]], 4, ic="bic").model.fit().params["x0.L0"]
  arima:
    sizes: *periods
    data: series
    model: {formula: seasonal ~ 1, estimator: {arima: {order: [1, 0, 1], seasonal: [1, 0, 0], period: 12}}}
    term: ^ar1
    tolerance: 1e-3
    peers:
      R stats: coef(arima(d$seasonal, c(1, 0, 1), list(order = c(1, 0, 0), period = 12)))[["ar1"]]
  auto_arima:
    sizes: [200, 300]
    data: series
    model: {formula: seasonal ~ 1, estimator: {arima: {order: auto, period: 12}}}
    stat: log_likelihood
    tolerance: 1.0e-4
    peers:
      R forecast: forecast::auto.arima(ts(d$seasonal, frequency = 12), approximation = FALSE)$loglik
  conditional_logit:
    sizes: *many
    model: {formula: chosen ~ x0 + x1 + x2, estimator: {conditional_logit: {group: choice}}}
    peers:
      R survival: library(survival); coef(clogit(chosen ~ x0 + x1 + x2 + strata(choice), d))[["x0"]]
  cox:
    sizes: *many
    model: {formula: spell ~ x0 + x1 + x2, estimator: {cox: {event: ended}}}
    peers:
      R survival: library(survival); coef(coxph(Surv(spell, ended) ~ x0 + x1 + x2, d))[["x0"]]
  did:
    sizes: [4000, 400000]
    data: panel
    model: {formula: adopted ~ treated, estimator: did}
    term: "."
    peers:
      diff-diff: |
        from diff_diff import CallawaySantAnna
        answer = CallawaySantAnna().fit(d, outcome="adopted", unit="unit", time="period", first_treat="first",
                                        aggregate="event_study").overall_att
  did_sun_abraham:
    sizes: [4000, 100000]
    data: panel
    model: {formula: adopted ~ treated, estimator: {did: {method: sun_abraham}}}
    term: "."
    peers:
      R fixest: |
        library(fixest); d$first[d$first == 0] <- 1000
        aggregate(feols(adopted ~ sunab(first, period) | unit + period, d, vcov = ~unit), "att")[1]
  did_imputation:
    sizes: [4000, 100000]
    data: panel
    model: {formula: adopted ~ treated, estimator: {did: {method: imputation}}}
    term: "."
    peers:
      diff-diff: |
        from diff_diff import ImputationDiD
        answer = ImputationDiD().fit(d, outcome="adopted", unit="unit", time="period", first_treat="first",
                                     aggregate="event_study").overall_att
  duration:
    sizes: *many
    model: {formula: spell ~ x0 + x1 + x2, estimator: {duration: {event: ended}}}
    peers:
      R survival: library(survival); coef(survreg(Surv(spell, ended) ~ x0 + x1 + x2, d))[["x0"]]
  dynamic_panel:
    sizes: [2000, 20000]
    data: panel
    model: &gmm {formula: stock ~ lag(stock) + x0, estimator: {dynamic_panel: {lags: [2, 4]}}}
    peers:
      R plm: |
        library(plm); m <- pgmm(stock ~ lag(stock) + x0 | lag(stock, 2:4), pdata.frame(d, c("unit", "period")),
                                effect = "individual", model = "twosteps")
        vcovHC(m); coef(m)[["x0"]]
  garch:
    sizes: [2000, 50000]
    data: series
    model: {formula: returns ~ 1, estimator: garch}
    term: beta1
    tolerance: 1e-2 # arch starts the recursion from another variance.
    peers:
      arch: |
        from arch import arch_model
        fit = arch_model(d.returns).fit(disp="off", cov_type="classic")
        answer, errors = fit.params["beta[1]"], fit.std_err
  heckman:
    sizes: *many
    model: {formula: wage ~ x0 + x1, estimator: {heckman: {selection: selected ~ x0 + z, method: two_step}}}
    peers:
      R stats: |
        index <- predict(glm(selected ~ x0 + z, binomial("probit"), d))
        coef(lm(wage ~ x0 + x1 + I(dnorm(index) / pnorm(index)), d))[["x0"]]
  hurdle:
    sizes: *some
    model: {formula: claims ~ x0 + x1, estimator: {hurdle: {zero: z, distribution: negative_binomial}}}
    tolerance: 1e-3
    peers:
      R pscl: coef(pscl::hurdle(claims ~ x0 + x1 | z, d, dist = "negbin"))[[2]]
  logit:
    sizes: *many
    model: {formula: binary ~ x0 + x1 + x2, estimator: logit}
    peers:
      R fixest: coef(fixest::feglm(binary ~ x0 + x1 + x2, d, "logit"))[["x0"]]
  matching:
    sizes: *some
    model: {formula: earnings ~ joined, weights: match_weight, transforms: [{match: joined ~ x0 + x1 + x2}]}
    term: joined
    tolerance: 1e-2
    peers:
      R MatchIt: |
        d$w <- MatchIt::matchit(joined ~ x0 + x1 + x2, d, replace = TRUE)$weights
        coef(lm(earnings ~ joined, d, weights = w))[["joined"]]
  multinomial:
    sizes: [2000, 100000]
    model: {formula: grade ~ x0 + x1 + x2, estimator: multinomial}
    tolerance: 1e-3
    peers:
      R nnet: m <- nnet::multinom(factor(grade) ~ x0 + x1 + x2, d, trace = FALSE, Hess = TRUE); coef(m)[1, "x0"]
      statsmodels: |
        from statsmodels.discrete.discrete_model import MNLogit
        answer = MNLogit(d.grade, d[["x0", "x1", "x2"]].assign(one=1)).fit(disp=0).params.iloc[0, 0]
  negative_binomial:
    sizes: *many
    model: {formula: visits ~ x0 + x1 + x2, estimator: negative_binomial}
    peers:
      R fixest: coef(fixest::fenegbin(visits ~ x0 + x1 + x2, d))[["x0"]]
  ordered_logit:
    sizes: [2000, 100000]
    model: {formula: grade ~ x0 + x1 + x2, estimator: ordered_logit}
    peers:
      R ordinal: coef(ordinal::clm(factor(grade) ~ x0 + x1 + x2, data = d))[["x0"]]
  ordered_probit:
    sizes: [2000, 100000]
    model: {formula: grade ~ x0 + x1 + x2, estimator: ordered_probit}
    peers:
      R ordinal: coef(ordinal::clm(factor(grade) ~ x0 + x1 + x2, data = d, link = "probit"))[["x0"]]
  poisson_effects:
    sizes: *many
    model: {formula: count ~ x0 + x1 + x2 | unit + period, estimator: poisson, se: {cluster: unit}}
    peers:
      R fixest: coef(fixest::fepois(count ~ x0 + x1 + x2 | unit + period, d, vcov = ~unit))[["x0"]]
  prais_winsten:
    sizes: [300, 200000]
    data: series
    model: {formula: y ~ x0, estimator: prais_winsten}
    tolerance: 1e-2 # statsmodels drops the first row.
    peers:
      statsmodels: |
        from statsmodels.regression.linear_model import GLSAR
        answer = GLSAR(d.y, d[["x0"]].assign(one=1)).iterative_fit(20, rtol=1e-8).params["x0"]
  quantile:
    sizes: *many
    model: {formula: y ~ x0 + x1 + x2, estimator: {quantile: 0.25}}
    tolerance: 1e-3
    peers:
      R quantreg: |
        m <- quantreg::rq(y ~ x0 + x1 + x2, 0.25, d, method = if (nrow(d) > 5000) "pfn" else "br")
        summary(m, se = "nid"); coef(m)[[2]]
  random_effects:
    sizes: *many
    data: panel
    model: {formula: y ~ x0 + x1 + x2, estimator: random_effects}
    peers:
      R plm: coef(plm::plm(y ~ x0 + x1 + x2, d, model = "random", index = c("unit", "period")))[["x0"]]
  rd:
    sizes: *many
    model: {formula: jump ~ x0, estimator: {rd: 0}}
    term: "."
    peers:
      rdrobust: |
        from rdrobust import rdrobust
        answer = rdrobust(d.jump, d.x0).coef.iloc[0, 0]
  sur:
    sizes: *many
    model: &sur {formula: "cbind(y, latent) ~ x0 + x1 + x2", estimator: sur}
    peers:
      linearmodels: |
        from linearmodels import SUR
        X = d[["x0", "x1", "x2"]].assign(one=1)
        answer = SUR({"a": (d.y, X), "b": (d.latent, X)}).fit(cov_type="unadjusted").params.iloc[0]
  three_stage:
    sizes: *many
    model: {formula: "cbind(y, latent) ~ x0 + endogenous", estimator: {three_stage: [x0, x4, z]}}
    peers:
      linearmodels: |
        from linearmodels import IV3SLS
        right = d[["x0"]].assign(one=1), d[["endogenous"]], d[["x4", "z"]]
        answer = IV3SLS({"a": (d.y, *right), "b": (d.latent, *right)}).fit(cov_type="unadjusted").params.iloc[0]
  tobit:
    sizes: *many
    model: {formula: censored ~ x0 + x1 + x2, estimator: {tobit: {lower: 0}}}
    peers:
      R survival: |
        library(survival)
        coef(survreg(Surv(censored, censored > 0, type = "left") ~ x0 + x1 + x2, d, dist = "gaussian"))[["x0"]]
  truncated:
    sizes: *some
    model: {formula: latent ~ x0 + x1 + x2, estimator: {truncated: {lower: 0}}, subset: latent > 0}
    tolerance: 1e-3
    peers:
      R maxLik: |
        start <- lm(latent ~ x0 + x1 + x2, d, latent > 0); X <- model.matrix(start); y <- start$model$latent
        rows <- function(p) { mean <- c(X %*% p[1:4]); s <- exp(p[5]); e <- (y - mean) / s
          mills <- dnorm(mean / s) / pnorm(mean / s)
          structure(dnorm(e, log = TRUE) - p[5] - pnorm(mean / s, log.p = TRUE),
                    gradient = cbind(X * (e - mills) / s, e^2 - 1 + mills * mean / s)) }
        coef(maxLik::maxLik(rows, start = c(coef(start), 0)))[[2]]
  var:
    sizes: *periods
    data: series
    model: &var {formula: "cbind(arma, y, lagged) ~ 1", estimator: {var: {lags: 3}}}
    term: lag\(arma
    peers:
      statsmodels: |
        from statsmodels.tsa.vector_ar.var_model import VAR
        fit = VAR(d[["arma", "y", "lagged"]]).fit(3)
        answer, errors = fit.params.iloc[1, 0], fit.irf(10).stderr(orth=True)
  vecm:
    sizes: [300, 5000]
    data: series
    model: {formula: "cbind(walk, tied) ~ 1", estimator: vecm}
    term: diff\(walk
    peers:
      R urca: |
        library(urca); coef(cajorls(ca.jo(d[c("walk", "tied")], K = 2, spec = "transitory"))$rlm)["walk.dl1", 1]
  zero_inflated:
    sizes: *some
    model: {formula: claims ~ x0 + x1, estimator: {zero_inflated: {zero: z, distribution: negative_binomial}}}
    tolerance: 1e-3
    peers:
      R pscl: coef(pscl::zeroinfl(claims ~ x0 + x1 | z, d, dist = "negbin"))[[2]]

resampling:
  bootstrap:
    sizes: *few
    model: {formula: y ~ x0 + x1 + x2, se: {bootstrap: {draws: 999}}}
    field: std_error
    tolerance: 0.15
    peers:
      R sandwich: sqrt(sandwich::vcovBS(lm(y ~ x0 + x1 + x2, d), R = 999)["x0", "x0"])
  bootstrap_logit:
    sizes: [1000, 5000]
    model: {formula: binary ~ x0 + x1 + x2, estimator: logit, se: {bootstrap: {draws: 199, cluster: state}}}
    field: std_error
    tolerance: 0.3
    peers:
      R sandwich: sqrt(sandwich::vcovBS(glm(binary ~ x0 + x1 + x2, binomial, d), ~state, R = 199)["x0", "x0"])
  wild_bootstrap:
    sizes: *few
    model: {formula: y ~ x0 + x1 + x2, se: {wild_bootstrap: {draws: 999, cluster: state}}}
    field: std_error
    tolerance: 0.15
    peers:
      R sandwich: sqrt(sandwich::vcovBS(lm(y ~ x0 + x1 + x2, d), ~state, R = 999, type = "wild")["x0", "x0"])
  driscoll_kraay:
    sizes: *many
    data: panel
    model: {formula: y ~ x0 + x1 + x2 | unit, se: {driscoll_kraay: 2}}
    field: std_error
    tolerance: 0.06 # The small-sample factors differ.
    peers:
      R fixest: library(fixest); se(feols(y ~ x0 + x1 + x2 | unit, d, DK(2) ~ period))[["x0"]]
  placebo:
    sizes: *few
    model: {formula: earnings ~ joined + x0 + x1, tests: [{placebo: {term: joined, draws: 999}}]}
    term: joined
    peers:
      R stats: |
        X <- model.matrix(~ joined + x0 + x1, d); found <- .lm.fit(X, d$earnings)$coefficients[2]
        for (draw in 1:999) { X[, 2] <- sample(d$joined); .lm.fit(X, d$earnings) }
        found

test:
  adf:
    sizes: *periods
    data: series
    model: {formula: y ~ x0, tests: [{adf: {column: walk, lags: 4}}]}
    peers:
      R urca: urca::ur.df(d$walk, "drift", 4)@teststat[1]
  anderson_rubin:
    sizes: *many
    model: {formula: y ~ x0 | endogenous ~ x4 + z, tests: [anderson_rubin]}
    peers:
      R fixest: |
        library(fixest); feols(y ~ x0 | endogenous ~ x4 + z, d)
        wald(feols(y ~ x0 + x4 + z, d), "x4|z", print = FALSE)$stat
  arch_lm:
    sizes: *periods
    data: series
    model: {formula: returns ~ x0, tests: [arch_lm]}
    peers:
      R stats: e <- embed(resid(lm(returns ~ x0, d))^2, 5); nrow(e) * summary(lm(e[, 1] ~ e[, -1]))$r.squared
  arellano_bond:
    sizes: [2000, 20000]
    data: panel
    model: {<<: *gmm, tests: [arellano_bond]}
    peers:
      R plm: |
        library(plm); m <- pgmm(stock ~ lag(stock) + x0 | lag(stock, 2:4), pdata.frame(d, c("unit", "period")),
                                effect = "individual", model = "twosteps")
        mtest(m, 2, vcov = vcovHC(m))$statistic
  cox_test:
    sizes: *many
    other: {formula: y ~ x0 + x2}
    model: {formula: y ~ x0 + x1, tests: [{cox_test: other}]}
    peers:
      R lmtest: lmtest::coxtest(y ~ x0 + x1, y ~ x0 + x2, d)[1, 3]
  cusum:
    sizes: *periods
    data: series
    model: {formula: y ~ x0, tests: [cusum]}
    peers:
      R strucchange: library(strucchange); sctest(efp(y ~ x0, d))$statistic
  df_gls:
    sizes: *periods
    data: series
    model: {formula: y ~ x0, tests: [{df_gls: {column: walk, lags: 4}}]}
    peers:
      R urca: urca::ur.ers(d$walk, lag.max = 4)@teststat
  encompassing:
    sizes: *many
    other: {formula: y ~ x0 + x2}
    model: {formula: y ~ x0 + x1, tests: [{encompassing: other}]}
    peers:
      R lmtest: lmtest::encomptest(y ~ x0 + x1, y ~ x0 + x2, d)[1, 3]
  granger:
    sizes: *periods
    data: series
    model: {formula: "lagged ~ lag(lagged, 1:2) + lag(y, 1:2)", tests: [{granger: y}]}
    peers:
      R lmtest: lmtest::grangertest(d$y, d$lagged, 2)$F[2]
  hansen:
    sizes: *many
    model: {formula: y ~ x0 | endogenous ~ x4 + z, se: hc0, tests: [hansen]}
    peers:
      linearmodels: |
        from linearmodels import IVGMM
        answer = IVGMM(d.y, d[["x0"]].assign(one=1), d.endogenous, d[["x4", "z"]]).fit().j_stat.stat
  independent_equations:
    sizes: *many
    model: {<<: *sur, tests: [independent_equations]}
    peers:
      R stats: nrow(d) * cor(resid(lm(cbind(y, latent) ~ x0 + x1 + x2, d)))[1, 2]^2
  j_test:
    sizes: *many
    other: {formula: y ~ x0 + x2}
    model: {formula: y ~ x0 + x1, tests: [{j_test: other}]}
    peers:
      R lmtest: lmtest::jtest(y ~ x0 + x1, y ~ x0 + x2, d)[1, 3]
  johansen:
    sizes: *periods
    data: series
    model: {formula: tied ~ walk, tests: [johansen]}
    peers:
      R urca: urca::ca.jo(d[c("tied", "walk")], "trace", K = 2)@teststat[2]
  kleibergen_paap:
    sizes: *many
    model: {formula: y ~ x0 | endogenous ~ x4 + z, se: hc1, tests: [kleibergen_paap]}
    tolerance: 1e-2
    peers:
      R fixest: |
        library(fixest); fitstat(feols(y ~ x0 | endogenous ~ x4 + z, d, "hetero"), "ivwald1")[[1]]$stat
  kpss:
    sizes: *periods
    data: series
    model: {formula: y ~ x0, tests: [{kpss: {column: walk, lags: 4}}]}
    peers:
      R urca: urca::ur.kpss(d$walk, use.lag = 4)@teststat
  likelihood_ratio:
    sizes: *many
    other: {formula: binary ~ x0, estimator: probit}
    model: {formula: binary ~ x0 + x1, estimator: probit, tests: [{likelihood_ratio: other}]}
    peers:
      R fixest: library(fixest); 2 * diff(sapply(as.list(feglm(binary ~ csw(x0, x1), d, "probit")), logLik))
  ljung_box:
    sizes: *periods
    data: series
    model: {formula: y ~ x0, tests: [{ljung_box: 10}]}
    peers:
      R stats: Box.test(resid(lm(y ~ x0, d)), 10, "Ljung-Box")$statistic
  manipulation:
    sizes: *some
    model: {formula: jump ~ x0, estimator: {rd: 0}, tests: [manipulation]}
    tolerance: 1e-2
    peers:
      rddensity: |
        from rddensity import rddensity
        from rdrobust import rdrobust
        fit, answer = rdrobust(d.jump, d.x0), rddensity(d.x0).test["t_jk"]
  overdispersion:
    sizes: *many
    model: {formula: visits ~ x0 + x1, estimator: poisson, tests: [overdispersion]}
    peers:
      R AER: AER::dispersiontest(glm(visits ~ x0 + x1, poisson, d))$statistic
  pesaran_cd:
    sizes: [2000, 20000]
    data: panel
    model: {formula: y ~ x0 | unit, tests: [pesaran_cd]}
    peers:
      R plm: library(plm); pcdtest(plm(y ~ x0, d, index = c("unit", "period")))$statistic
  phillips_perron:
    sizes: *periods
    data: series
    model: {formula: y ~ x0, tests: [{phillips_perron: {column: walk, lags: 4}}]}
    tolerance: 1e-2
    peers:
      R urca: urca::ur.pp(d$walk, "Z-tau", use.lag = 4)@teststat
  portmanteau:
    sizes: *periods
    data: series
    model: {<<: *var, tests: [portmanteau]}
    peers:
      statsmodels: |
        from statsmodels.tsa.vector_ar.var_model import VAR
        answer = VAR(d[["arma", "y", "lagged"]]).fit(3).test_whiteness(16, adjusted=True).test_statistic
  pretrend:
    sizes: [2000, 100000]
    data: panel
    model: {formula: "y ~ i(period, x0, ref = 5) | unit + period", se: {cluster: unit}, tests: [pretrend]}
    peers:
      R fixest: |
        library(fixest); m <- feols(y ~ i(period, x0, ref = 5) | unit + period, d, vcov = ~unit)
        wald(m, "period::[0-4]:", print = FALSE)$stat
  proportional_hazards:
    sizes: *many
    model: {formula: spell ~ x0 + x1, estimator: {cox: {event: ended}}, tests: [proportional_hazards]}
    tolerance: 1e-3
    peers:
      R survival: library(survival); cox.zph(coxph(Surv(spell, ended) ~ x0 + x1, d))$table["GLOBAL", 1]
  qlr:
    sizes: [300, 3000]
    data: series
    model: {formula: y ~ x0, tests: [qlr]}
    peers:
      R strucchange: library(strucchange); sctest(Fstats(y ~ x0, data = d))$statistic / 2
  unit_effects_f:
    sizes: *many
    data: panel
    model: {formula: y ~ x0 | unit, tests: [unit_effects_f]}
    peers:
      R plm: library(plm); pFtest(y ~ x0, d, index = c("unit", "period"))$statistic
  unit_effects_lm:
    sizes: *many
    data: panel
    model: {formula: y ~ x0, tests: [unit_effects_lm]}
    peers:
      R plm: library(plm); plmtest(y ~ x0, d, index = c("unit", "period"), type = "bp")$statistic
  wooldridge:
    sizes: [2000, 20000]
    data: panel
    model: {formula: stock ~ x0 | unit, tests: [wooldridge]}
    peers:
      R plm: library(plm); pwartest(plm(stock ~ x0, d, index = c("unit", "period")))$statistic
