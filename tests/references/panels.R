# Writes panels.json, and the data files that it uses. Run from the repository's root.
suppressMessages({library(plm); library(AER); library(jsonlite)})
data("EmplUK", package = "plm"); data("USAirlines", package = "AER")
write.csv(format(EmplUK, digits = 6, drop0trailing = TRUE, trim = TRUE), "specs/data/uk_firms.csv", row.names = FALSE, quote = FALSE)
write.csv(USAirlines, "specs/data/airlines.csv", row.names = FALSE, quote = FALSE)
uk <- pdata.frame(read.csv("specs/data/uk_firms.csv"), c("firm", "year"))
air <- pdata.frame(read.csv("specs/data/airlines.csv"), c("firm", "year"))
grunfeld <- pdata.frame(read.csv("specs/data/investment.csv"), c("firm", "year"))
holes <- read.csv("specs/data/uk_firms.csv")
holes <- pdata.frame(holes[!(holes$firm %% 7 == 0 & holes$year == 1980), ], c("firm", "year"))

test <- function(t) unname(c(t$statistic, t$p.value))
fit <- function(m, V = vcov(m), k = length(coef(m))) list(coef = unname(coef(m))[1:k], se = unname(sqrt(diag(V)))[1:k])
gmm <- function(formula, k, data = uk, ...) {
  m <- pgmm(formula, data, ...)
  V <- vcovHC(m)
  c(fit(m, V, k), list(hansen = test(sargan(m)), df = unname(sargan(m)$parameter), instruments = ncol(m$W[[1]]),
    ar1 = test(mtest(m, 1, vcov = V)), ar2 = test(mtest(m, 2, vcov = V))))
}
ab <- log(emp) ~ lag(log(emp), 1:2) + lag(log(wage), 0:1) + log(capital) + lag(log(output), 0:1) | lag(log(emp), 2:99)
bb <- log(emp) ~ lag(log(emp), 1) + lag(log(wage), 0:1) + lag(log(capital), 0:1) |
  lag(log(emp), 2:99) + lag(log(wage), 2:99) + lag(log(capital), 2:99)
short <- log(emp) ~ lag(log(emp), 1) + log(wage) | lag(log(emp), 2:4)
dynamic <- list(
  two_steps = gmm(ab, 7, effect = "twoways", model = "twosteps"),
  one_step = gmm(ab, 7, effect = "twoways", model = "onestep"),
  collapsed = gmm(short, 2, effect = "individual", model = "twosteps", collapse = TRUE),
  holes = gmm(short, 2, holes, effect = "individual", model = "twosteps"),
  system_one_step = gmm(bb, 5, effect = "twoways", model = "onestep", transformation = "ld"),
  system = gmm(bb, 5, effect = "twoways", model = "twosteps", transformation = "ld"),
  system_exogenous = gmm(short, 2, effect = "individual", model = "twosteps", transformation = "ld")
)

# In an unbalanced panel, plm 2.6's two-way errors lack the factor sigma. These are from GLS at its variances.
gls_errors <- function(random, pooled) {
  v <- ercomp(random)$sigma2; same <- function(g) outer(g, g, "==")
  omega <- diag(v[1], nobs(pooled)) + v[2] * same(index(pooled)[[1]]) + v[3] * same(index(pooled)[[2]])
  root <- t(chol(omega))
  sqrt(diag(vcov(lm(forwardsolve(root, as.numeric(pooled$model[[1]])) ~ forwardsolve(root, model.matrix(pooled)) - 1))))
}
# pwartest takes every unit to have all T periods. Its statistic is moved to the slope that their own lengths imply.
wooldridge <- function(within) {
  if (is.pbalanced(within)) return(test(pwartest(within)))
  e <- residuals(within); before <- lag(e); unit <- index(within)[[1]]
  slope <- coef(lm(as.numeric(e) ~ as.numeric(before)))[[2]]
  share <- mean(1 / table(unit)[unit][!is.na(before)]); t <- pwartest(within)
  f <- unname(t$statistic) * ((slope + share / (1 - share)) / (slope + 1 / (pdim(within)$nT$T - 1)))^2
  c(f, pf(f, 1, t$parameter[[2]], lower.tail = FALSE))
}
static <- function(formula, data) {
  of <- function(model, effect = "individual") plm(formula, data, model = model, effect = effect)
  pooled <- of("pooling"); within <- of("within"); both <- of("within", "twoways"); random <- of("random", "twoways")
  list(
    two_way = list(coef = unname(coef(random)), sigmas = unname(sqrt(ercomp(random)$sigma2)),
      se = if (is.pbalanced(data)) fit(random)$se else unname(gls_errors(random, pooled))),
    driscoll_kraay = fit(within, vcovSCC(within, maxlag = 2)),
    driscoll_kraay_default = fit(pooled, vcovSCC(pooled)),
    f_unit = test(pFtest(within, pooled)), f_time = test(pFtest(of("within", "time"), pooled)),
    f_both = test(pFtest(both, pooled)), f_unit_given_time = test(pFtest(both, of("within", "time"))),
    f_time_given_unit = test(pFtest(both, within)),
    lm_unit = test(plmtest(pooled, "individual", "bp")), lm_time = test(plmtest(pooled, "time", "bp")),
    lm_both = test(plmtest(pooled, "twoways", "bp")),
    pesaran = test(pcdtest(within)), wooldridge = wooldridge(within),
    wooldridge_difference = test(pwfdtest(of("fd"), h0 = "fe")),
    between = fit(of("between"))
  )
}
write_json(
  list(dynamic = dynamic, static = list(
    airlines = static(log(cost) ~ log(output) + log(price) + load, air),
    investment = static(invest ~ value + capital, grunfeld),
    uk_firms = static(log(emp) ~ log(wage) + log(capital), uk)
  )),
  "tests/references/panels.json", digits = I(12), auto_unbox = TRUE
)
