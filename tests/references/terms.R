# Writes terms.json: formula terms, offsets and absorbed effects, by lm, glm and fixest, on a simulated panel.
# Run it in this folder.
library(fixest)
setFixest_notes(FALSE)
set.seed(7)
d <- expand.grid(year = 2001:2008, firm = 1:40)
n <- nrow(d)
level <- rnorm(40)[d$firm]
d <- transform(d,
  x = round(rnorm(n) + level / 2, 2), z = round(runif(n, 1, 5), 2), w = sample(1:3, n, TRUE),
  market = sample(1:6, n, TRUE), region = (firm - 1) %/% 10, treat = firm %% 2,
  size = sample(c("5-9", "10-49", "50-99", "100+"), n, TRUE), wave = sample(c("t1", "t2", "t10"), n, TRUE))
d$y <- round(with(d, level + x + z^2 / 5 + (firm %% 5) * (year - 2004) / 10 + rnorm(n)), 2)
d$count <- rpois(n, with(d, z * exp(1.5 * level + x / 2 - 1.5)))
d$event <- rbinom(n, 1, plogis(level + d$x))
# Where `ban` is 1 the count is zero; `mixed` less x is `ban`.
d$ban <- as.numeric(d$count == 0 & runif(n) < 0.1)
d$mixed <- d$x + d$ban
d <- d[-sample(n, 25), ]
rownames(d) <- NULL
moved <- function(x, k) x[match(paste(d$firm, d$year + k), paste(d$firm, d$year))]
lag <- function(x, k = 1) moved(x, -k)
lead <- function(x, k = 1) moved(x, k)
at <- data.frame(x = 0.5, z = 2.5, year = 2006, firm = 7, market = 2, region = 0, treat = 1, size = "5-9", wave = "t10")

# Average marginal effects of x and z, with errors by the delta method, from differences of predictions.
margins <- function(m, data, variables, V = vcov(m)) {
  kept <- !is.na(coef(m))
  weights <- if (is.null(weights(m))) rep(1, nrow(data)) else weights(m)
  sapply(variables, simplify = FALSE, function(v) {
    effect <- function(b) {
      m$coefficients[kept] <- b
      mean_at <- function(h) {
        data[[v]] <- data[[v]] + h
        weighted.mean(predict(m, data, type = "response"), weights)
      }
      (mean_at(1e-4) - mean_at(-1e-4)) / 2e-4
    }
    b <- coef(m)[kept]
    g <- sapply(seq_along(b), function(j) {
      h <- 1e-4 * (seq_along(b) == j)
      (effect(b + h) - effect(b - h)) / 2e-4
    })
    c(effect(b), sqrt(g %*% V %*% g))
  })
}
exact <- glm.control(1e-14, 100)
plain <- function(formula, r = formula, estimator = "ols", predicts = TRUE, slopes = c()) {
  f <- as.formula(r)
  m <- if (estimator == "ols") lm(f, d) else glm(f, families[[estimator]], d, control = exact)
  case <- list(formula = formula, estimator = estimator, terms = I(names(coef(m))), coef = I(unname(coef(m))),
    se = I(unname(sqrt(diag(vcov(m))))), n = nobs(m), log_likelihood = c(logLik(m)))
  if (predicts) case$prediction <- unname(predict(m, at, type = "response"))
  if (length(slopes)) case$margins <- margins(m, d, slopes)
  case
}
families <- list(poisson = poisson(), logit = binomial(), probit = binomial("probit"))
terms <- list(
  plain("y ~ lag(x, 0:2)", "y ~ x + lag(x, 1) + lag(x, 2)", predicts = FALSE),
  plain("y ~ lead(x, 1:2) + lag(z, c(1, 3))", "y ~ lead(x, 1) + lead(x, 2) + lag(z, 1) + lag(z, 3)", predicts = FALSE),
  plain("y ~ lead(x)", predicts = FALSE),
  plain("y ~ poly(z, 3) + x", slopes = c("z", "x")),
  plain("y ~ poly(z, 2, raw = TRUE) * x", slopes = c("z", "x")),
  plain("event ~ poly(x, 2)", estimator = "logit", slopes = "x"),
  plain("y ~ factor(region) / x", slopes = "x"),
  plain("y ~ treat / (x + z)", slopes = "z"),
  plain("y ~ size + wave"),
  plain("y ~ x + offset(2 * z)", slopes = "x"),
  plain("count ~ x + offset(log(z))", estimator = "poisson", slopes = "x"),
  plain("event ~ x + offset(z / 5)", estimator = "logit", slopes = "x"),
  plain("event ~ x + offset(z / 5)", estimator = "probit", slopes = "x"))

absorbed <- function(formula, estimator = "ols", weighted = FALSE, data = d, r = formula) {
  f <- as.formula(r)
  w <- if (weighted) data$w
  m <- if (estimator == "ols") feols(f, data, weights = w, fixef.tol = 1e-10) else
    feglm(f, data, families[[estimator]], weights = w, glm.tol = 3e-13, glm.iter = 200, fixef.tol = 1e-10)
  errors <- function(vcov) I(unname(c(se(m, vcov = vcov))))
  list(formula = formula, estimator = estimator, weighted = weighted, terms = I(names(coef(m))),
    coef = I(unname(coef(m))), n = nobs(m), classical = errors("iid"), robust = errors("hetero"),
    cluster = errors(~firm), log_likelihood = c(logLik(m)),
    prediction = if (r == formula) predict(m, at))
}
effects <- list(
  absorbed("y ~ i(year, treat, ref = 2004) | firm + year"),
  absorbed("y ~ x + i(market, ref = 3) | firm"),
  absorbed("y ~ i(market, x) | firm"),
  absorbed("y ~ x + offset(z) | firm + year"),
  absorbed("y ~ x | firm[z]"),
  absorbed("y ~ x | firm[z] + year", weighted = TRUE),
  absorbed("y ~ x | firm + market[[z]]"),
  absorbed("y ~ x | firm + region^treat[z]"),
  absorbed("count ~ x + z | firm", "poisson"),
  absorbed("count ~ x + z | firm + year + market", "poisson"),
  absorbed("count ~ x + offset(log(z)) | firm + year", "poisson", weighted = TRUE),
  absorbed("count ~ x | firm + market[z]", "poisson"),
  absorbed("event ~ x + z | firm + year", "logit"),
  absorbed("event ~ x + offset(z / 5) | firm", "logit", weighted = TRUE),
  absorbed("event ~ x + z | firm + market", "probit"),
  absorbed("event ~ x | firm + year", "probit", weighted = TRUE))
separated <- absorbed("count ~ x | firm + year", "poisson", data = d[d$ban == 0, ])

# Absorbed slopes against the same model with every column written out, which has the true rank.
trend <- function(formula, r) {
  m <- lm(as.formula(r), transform(d, t = year - 2004))
  case <- list(formula = formula, coef = coef(m)[["x"]], se = sqrt(vcov(m)["x", "x"]), df = df.residual(m),
    prediction = unname(suppressWarnings(predict(m, transform(at, t = year - 2004)))))
  if (formula == "y ~ x | firm[year]") case$hc3 <- sqrt(sandwich::vcovHC(m, "HC3")["x", "x"])
  case
}
trends <- list(
  trend("y ~ x | firm[year]", "y ~ x + factor(firm) * t"),
  trend("y ~ x | firm[year] + year", "y ~ x + factor(firm) * t + factor(year)"),
  trend("y ~ x | firm[year, I(year^2)] + year", "y ~ x + factor(firm) * (t + I(t^2)) + factor(year)"),
  trend("y ~ x | firm[year] + region[[year]]", "y ~ x + factor(firm) * t"),
  trend("y ~ x | firm[treat]", "y ~ x + factor(firm)"),
  trend("y ~ x | firm[[year]]", "y ~ x + factor(firm):year"))
clustered_trend <- absorbed("y ~ x | firm[year] + year")$cluster

# With dummies and errors clustered by firm, the firms' own effects add nothing to a Poisson margin's error.
some <- d[ave(d$count, d$firm) > 0, ]
dummies <- glm(count ~ x + I(x^2) + offset(log(z)) + factor(firm), poisson(), some, control = exact)
V <- sandwich::vcovCL(dummies, ~firm, type = "HC0") * (nrow(some) - 1) / (nrow(some) - 3)
varied <- d[ave(d$event, d$firm) %% 1 != 0, ]
binary <- glm(event ~ x + factor(firm) + factor(year), binomial(), varied, control = exact)
jsonlite::write_json(list(
  data = as.list(d), at = as.list(at), terms = terms, effects = effects, separated = separated, trends = trends,
  clustered_trend = clustered_trend, poisson_margin = margins(dummies, some, "x", V)$x,
  logit_margin = margins(binary, varied, "x")$x[1]
), "terms.json", auto_unbox = TRUE, digits = 12, null = "null")
