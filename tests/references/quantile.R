# Writes quantile.json: quantreg's estimates and errors. Run it in this folder.
suppressMessages(library(quantreg))
wages <- read.csv("../../specs/data/wages.csv")
firms <- read.csv("../../specs/data/investment.csv")
# Enough rows to leave the small problems' method. The tests make the same ones.
i <- 1:30000
large <- data.frame(x = sin(i), z = cos(i * sqrt(2)), w = 1 + i %% 5, g = letters[1 + i %% 13])
large$y <- with(large, x + z + (2 + x) * tan(3 * (i * sqrt(3)) %% 1 - 1.5))

case <- function(data, formula, tau, weights = NULL) {
  d <- get(data)
  d$.w <- if (is.null(weights)) 1 else d[[weights]]
  fit <- function(formula) suppressWarnings(rq(formula, tau, d, weights = .w))
  m <- fit(as.formula(formula))
  loss <- function(m) with(m, sum(d$.w * residuals * (tau - (residuals < 0))))
  list(
    data = data, formula = formula, tau = tau, weights = weights, estimates = I(unname(coef(m))),
    errors = I(unname(suppressWarnings(summary(m, se = "nid"))$coefficients[, 2])),
    pseudo_r_squared = 1 - loss(m) / loss(fit(update(as.formula(formula), . ~ 1)))
  )
}
mincer <- "log(wage) ~ education + experience + I(experience^2)"
cases <- list(
  median = case("firms", "invest ~ value + capital", 0.5),
  upper = case("firms", "invest ~ value + capital", 0.9),
  halved_bandwidth = case("firms", "log(invest) ~ log(value)", 0.01),
  weighted = case("firms", "log(invest) ~ log(value) + log(capital)", 0.3, "value"),
  mincer = case("wages", mincer, 0.2),
  ties = case("wages", "log(wage) ~ education + experience + gender", 0.75),
  not_unique = case("wages", "wage ~ 1", 0.5),
  large = case("large", "y ~ x + z", 0.5),
  large_weighted_with_factor = case("large", "y ~ x + z + g", 0.93, "w")
)

# The clustered sandwich, on the same bread. A row on the plane takes its score from the dual solution.
m <- rq(invest ~ value + capital, 0.5, firms)
bread <- summary(m, se = "nid", covariance = TRUE)$Hinv
totals <- rowsum(m$x * (m$dual - 0.5), firms$firm)
clustered <- sqrt(diag(bread %*% crossprod(totals) %*% bread) * 11 / 10 * 219 / 217)

# Equal slopes at two quantiles, as F with one restriction.
equal <- suppressWarnings(anova(rq(log(wage) ~ age, c(0.2, 0.8), wages)))$table$Tn

set.seed(1)
pairs <- summary(rq(as.formula(mincer), 0.5, wages), se = "boot", bsmethod = "xy", R = 10000)
kernel <- summary(rq(invest ~ value + I(invest == 317.6), 0.4, firms), se = "ker")
jsonlite::write_json(
  list(
    cases = cases, clustered = clustered, equal = drop(equal), bootstrap = unname(pairs$coefficients[, 2]),
    kernel = unname(kernel$coefficients[, 2])
  ),
  "quantile.json", digits = 12, auto_unbox = TRUE, null = "null", pretty = TRUE
)
