# Writes series.json, and the two series that only it uses. Run from the repository's root.
suppressMessages({library(AER); library(vars); library(forecast); library(fGarch); library(jsonlite)})
months <- sprintf("%d-%02d", floor(time(AirPassengers) + 1e-6), cycle(AirPassengers))
write.csv(data.frame(month = months, passengers = c(AirPassengers)), "specs/data/passengers.csv", row.names = FALSE, quote = FALSE)
data("MarkPound", package = "AER")
write.csv(data.frame(day = seq_along(MarkPound), change = c(MarkPound)), "specs/data/mark_pound.csv", row.names = FALSE, quote = FALSE)
d <- read.csv("specs/data/us_macro.csv"); n <- nrow(d); L <- function(x, k) c(rep(NA, k), head(x, -k))
quarterly <- function(x) ts(x, start = 1950, frequency = 4)
gappy <- replace(d$unemp, c(50, 51, 120), NA)

arima_case <- function(y, order, seasonal = c(0, 0, 0), xreg = NULL, newxreg = NULL, ...) {
  m <- do.call(arima, list(y, order, seasonal, xreg = xreg, method = "ML", kappa = 1e9, optim.control = list(reltol = 1e-13, maxit = 2000), ...))
  p <- predict(m, 3, newxreg = newxreg); e <- tail(residuals(m), length(y) - order[2] - frequency(y) * seasonal[2])
  list(coef = unname(coef(m)[m$mask]), se = unname(sqrt(diag(m$var.coef))), log_likelihood = m$loglik, aic = m$aic, n = m$nobs,
    fit = c(p$pred), error = c(p$se), shocks = c(na.omit(c(e)))[c(1, 60, 125)])
}
automatic <- function(y) { m <- auto.arima(y, approximation = FALSE); list(terms = I(names(coef(m))), aicc = m$aicc) }
v <- VAR(d[c("unemp", "tbill", "invest")], 2, type = "both"); two <- VAR(d[c("unemp", "tbill")], 2)
of_test <- function(t) c(unname(t$statistic), unname(t$p.value))
levels <- log(d[c("consumption", "dpi", "gdp")])
vecm_case <- function(ecdet, r) {
  j <- ca.jo(levels, "trace", ecdet, K = 3, spec = "transitory"); f <- cajorls(j, r); s <- vec2var(j, r); p <- predict(s, n.ahead = 3)$fcst$dpi
  list(trace = rev(j@teststat), critical = unname(rev(j@cval[, 2])), beta = c(f$beta), alpha = unname(coef(f$rlm)[1, ]),
    se = unname(sapply(summary(f$rlm), function(e) coef(e)[1, 2])), fit = unname(p[, 1]), low = unname(p[, 2]),
    response = unname(irf(s, "consumption", "dpi", 4, boot = FALSE)$irf[[1]][, 1]))
}
garch_case <- function(formula) {
  m <- garchFit(formula, data = c(MarkPound), trace = FALSE)
  list(coef = unname(coef(m)), log_likelihood = -unname(m@fit$llh), volatility = predict(m, 3)$standardDeviation)
}
ar <- lm(unemp ~ L(unemp, 1) + L(unemp, 2), d); static <- lm(unemp ~ tbill, d)
one_step <- sapply((n - 3):n, function(t) { m <- lm(y ~ a, data.frame(y = d$unemp, a = L(d$unemp, 1))[1:(t - 1), ]); predict(m, list(a = d$unemp[t - 1])) })
lags <- cbind(embed(d$unemp, 5), embed(d$tbill, 5)[, -1]); grid <- expand.grid(q = 0:4, p = 0:4)
bics <- mapply(function(p, q) BIC(lm(lags[, 1] ~ 0 + cbind(1, lags[, c(1 + seq_len(p), 5 + seq_len(q))]))), grid$p, grid$q)
robust <- sapply(30:174, function(t) { D <- 1:n > t; m <- lm(unemp ~ tbill + tbill:D, d); coeftest(m, vcovHC(m, "HC1"))[3, 3]^2 })
growth <- lm(diff(log(d$consumption)) ~ diff(log(d$dpi))); fs <- Fstats(formula(growth)); e2 <- embed(residuals(ar)^2, 5)

write_json(list(
  arima = list(
    airline = arima_case(log(AirPassengers), c(0, 1, 1), c(0, 1, 1)),
    regression = arima_case(quarterly(d$unemp), c(2, 0, 1), c(1, 0, 0), cbind(d$tbill), cbind(c(5, 6, 7))),
    gaps = arima_case(quarterly(gappy), c(1, 1, 1)),
    drift = arima_case(log(d$gdp), c(1, 1, 0), xreg = cbind(1:n), newxreg = cbind(n + 1:3)),
    some_lags = arima_case(log(AirPassengers), c(0, 1, 4), c(0, 1, 0), fixed = c(NA, 0, 0, NA), transform.pars = FALSE)),
  automatic = list(airline = automatic(log(AirPassengers)), gdp = automatic(log(d$gdp))),
  var = list(coef = c(t(Bcoef(v))), se = c(sapply(coef(v), function(e) e[, 2])), log_likelihood = c(logLik(v)), root = max(roots(v)),
    response = unlist(lapply(irf(v, n.ahead = 3, boot = FALSE)$irf, c), use.names = FALSE), shares = c(fevd(v, 3)$tbill),
    fit = predict(v, n.ahead = 3)$fcst$tbill[, 1], low = predict(v, n.ahead = 3)$fcst$tbill[, 2],
    granger = of_test(causality(v, "tbill")$Granger), portmanteau = of_test(serial.test(v, 12, type = "PT.adjusted")$serial),
    criteria = unname(VARselect(d[c("unemp", "tbill")], 8)$criteria[c(1, 3, 2), ])),
  vecm = list(constant = vecm_case("none", 1), restricted_constant = vecm_case("const", 2), restricted_trend = vecm_case("trend", 1)),
  garch = list(garch = garch_case(~ garch(1, 1)), arch = garch_case(~ garch(3, 0))),
  tests = list(
    kpss = ur.kpss(d$unemp, "mu")@teststat, kpss_trend = ur.kpss(d$unemp, "tau")@teststat,
    pp = c(ur.pp(d$unemp, "Z-tau")@teststat), pp_trend = c(ur.pp(d$unemp, "Z-tau", "trend")@teststat),
    gls = ur.ers(d$unemp, lag.max = 3)@teststat, gls_trend = ur.ers(d$unemp, model = "trend", lag.max = 3)@teststat,
    robust_qlr = max(robust)),
  stability = list(qlr = of_test(sctest(fs)) / c(2, 1), cusum = of_test(sctest(efp(formula(growth)))), ols = of_test(sctest(efp(formula(growth), type = "OLS-CUSUM")))),
  ar = list(ljung_box = of_test(Box.test(residuals(ar), 8, "Ljung", 2)), arch_lm = nrow(e2) * summary(lm(e2[, 1] ~ e2[, -1]))$r.squared,
    granger = unlist(grangertest(unemp ~ tbill, order = 2, data = d)[2, 3:4], use.names = FALSE), one_step = unname(one_step),
    static = c(predict(static, list(tbill = c(5, 6)), interval = "prediction")), at_period = unname(fitted(ar)["101"]),
    bic = bics - min(bics), acf = c(acf(d$tbill, 5, plot = FALSE)$acf)[-1], pacf = c(pacf(d$tbill, 5, plot = FALSE)$acf))
), "tests/references/series.json", auto_unbox = TRUE, digits = I(11))
