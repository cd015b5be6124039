# Writes resampling.json: every draw refitted from the definitions. Run it in this folder.
suppressMessages({library(sandwich); library(fixest)})
d <- read.csv("../../specs/data/investment.csv")
d <- d[d$year >= 1945 & !d$firm %in% c("American Steel", "Diamond Match", "Goodyear"), ]
d$policy <- as.numeric(d$firm == "IBM" & d$year >= 1948 | d$firm == "Chrysler" & d$year >= 1951)
d$y <- log(d$invest)
d$x <- log(d$value)
d$z <- log(d$capital)
firms <- unique(d$firm)
firm <- match(d$firm, firms)
trends <- outer(firm, 2:8, "==") * (d$year - 1950)

# The wild bootstrap's statistic for `terms` = `value`, in the sample and under each pattern of signs.
signs <- as.matrix(expand.grid(rep(list(c(1, -1)), length(firms))))
wild <- function(formula, terms, w, value = 0) {
  X <- model.matrix(formula, d)
  at <- match(terms, colnames(X))
  residuals <- lm.wfit(X[, -at, drop = FALSE], d$y - rowSums(X[, at, drop = FALSE] * value), w)$residuals
  bread <- solve(crossprod(X, X * w))
  apply(signs, 1, function(s) {
    m <- lm.wfit(X, d$y - residuals + residuals * s[firm], w)
    V <- (bread %*% crossprod(rowsum(X * w * m$residuals, firm)) %*% bread)[at, at]
    b <- m$coefficients[at] - value
    if (length(at) == 1) b / sqrt(V) else b %*% solve(V, b)
  })
}
share <- function(drawn) mean(abs(drawn) >= abs(drawn[1]) * (1 - 1e-8))
wild_case <- function(formula, dummies, weights = NULL) {
  w <- if (is.null(weights)) rep(1, nrow(d)) else d[[weights]]
  estimate <- lm.wfit(model.matrix(dummies, d), d$y, w)$coefficients[["x"]]
  end <- function(side) {
    inside <- estimate
    while (share(wild(dummies, "x", w, outside <- inside + side / 20)) > 0.05) inside <- outside
    for (step in 1:24) {
      middle <- (inside + outside) / 2
      if (share(wild(dummies, "x", w, middle)) > 0.05) inside <- middle else outside <- middle
    }
    inside
  }
  t <- wild(dummies, "x", w, 0.5)
  list(
    formula = formula, weights = weights, p_value = share(wild(dummies, "x", w)), interval = c(end(-1), end(1)),
    at_most_half = mean(t >= t[1] - 1e-8), joint = share(wild(dummies, c("x", "z"), w))
  )
}
wilds <- list(
  pooled = wild_case("y ~ x + z", ~ x + z),
  weighted = wild_case("y ~ x + z", ~ x + z, "capital"),
  nested_effect = wild_case("y ~ x + z | firm", ~ x + z + firm),
  crossed_effect = wild_case("y ~ x + z | year", ~ x + z + factor(year)),
  trends = wild_case("y ~ x + z | firm[year]", ~ x + z + firm * I(year - 1950)),
  trends_and_years = wild_case("y ~ x + z | firm[year] + year", ~ x + z + factor(year) + firm + trends, "capital"),
  two_effects_weighted = wild_case("y ~ x + z | firm + year", ~ x + z + firm + factor(year), "capital")
)

# The two treated paths go to each ordered pair of firms.
pairs <- subset(expand.grid(a = firms, b = firms, stringsAsFactors = FALSE), a != b)
placebo_case <- function(formula, term, fit, ...) {
  estimate <- function(a, b) {
    d$policy <- as.numeric(d$firm == a & d$year >= 1948 | d$firm == b & d$year >= 1951)
    coef(fit(as.formula(formula), d))[[term]]
  }
  drawn <- unname(mapply(estimate, pairs$a, pairs$b))
  real <- estimate("IBM", "Chrysler")
  list(
    formula = formula, term = term, keys = if (...length()) list(...), statistic = real, range = range(drawn),
    p_value = mean(abs(drawn) >= abs(real) * (1 - 1e-8))
  )
}
placebos <- list(
  pooled = placebo_case("y ~ policy + x", "policy", lm),
  two_effects = placebo_case("y ~ x + policy | firm + year", "policy", feols),
  weighted = placebo_case(
    "y ~ policy + x | firm + year", "policy", function(f, d) feols(f, d, weights = ~capital), weights = "capital"
  ),
  interaction_follows = placebo_case("y ~ policy * z | firm", "policy", feols),
  # With no covariates in a balanced panel, Sun and Abraham's average is Callaway and Sant'Anna's.
  did = placebo_case("y ~ policy", "ATT", function(f, d) {
    d$cohort <- ave(ifelse(d$policy == 1, d$year, 9999), d$firm, FUN = min)
    summary(feols(y ~ sunab(cohort, year) | firm + year, d), agg = "ATT")
  }, estimator = "did"),
  poisson = placebo_case(
    "round(invest) ~ policy + x", "policy", function(f, d) glm(f, poisson, d), estimator = "poisson"
  )
)

set.seed(1)
swiss <- read.csv("../../specs/data/participation.csv")
swiss$works <- as.numeric(swiss$participation == "yes")
errors <- function(m, ...) unname(sqrt(diag(vcovBS(m, R = 10000, ...))))
bootstraps <- list(
  rows = errors(lm(y ~ x + z, d)),
  clusters = errors(lm(y ~ x + z, d), cluster = ~year),
  logit = errors(glm(works ~ age + education, binomial, swiss))
)
jsonlite::write_json(
  list(wild = wilds, placebo = placebos, bootstrap = bootstraps), "resampling.json",
  digits = 12, auto_unbox = TRUE, null = "null", pretty = TRUE
)
