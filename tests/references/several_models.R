# Writes several_models.json. Run from the repository's root: Rscript tests/references/several_models.R
library(sandwich)
wages <- read.csv("specs/data/wages.csv")
firms <- read.csv("specs/data/investment.csv")
macro <- read.csv("specs/data/us_macro.csv")
fit <- function(m) list(coef = unname(coef(m)), se = unname(sqrt(diag(vcov(m)))), n = nobs(m))
out <- list()

fgls <- function(d) {
  first <- lm(wage ~ education + experience, d)
  d$w <- 1 / exp(fitted(lm(log(residuals(first)^2) ~ education + experience, d)))
  lm(wage ~ education + experience, d, weights = w)
}
out$fgls <- fit(fgls(wages))

gap <- residuals(lm(log(consumption) ~ log(dpi), macro))
out$correction <- fit(lm(diff(log(macro$consumption)) ~ diff(log(macro$dpi)) + head(gap, -1)))

cell <- interaction(wages$gender, wages$region)
abnormal <- unsplit(lapply(split(wages, cell), function(d) residuals(lm(wage ~ education, d))), cell)
out$by_two <- fit(lm(abs(abnormal) ~ experience, wages))

# Both stages in each draw, by boot.
set.seed(1)
two_steps <- function(d, rows) {
  d <- d[rows, ]
  d$predicted <- fitted(lm(education ~ experience, d))
  coef(lm(age ~ predicted, d))[2]
}
out$two_steps_se <- sd(boot::boot(wages, two_steps, 4000)$t)

# Two regressions stacked into one, whose clusters are the original rows or the firms.
stacked <- function(a, b, ids, scales) {
  Xa <- model.matrix(a); Xb <- model.matrix(b)
  X <- rbind(cbind(Xa, matrix(0, nrow(Xa), ncol(Xb))), cbind(matrix(0, nrow(Xb), ncol(Xa)), Xb))
  y <- c(model.response(model.frame(a)), model.response(model.frame(b)))
  root <- sqrt(rep(scales, c(ncol(Xa), ncol(Xb))))
  unname(vcovCL(lm(y ~ 0 + X), ids, type = "HC0", cadjust = FALSE) * outer(root, root))
}
hc1 <- function(m) nobs(m) / df.residual(m)
delta <- function(value, gradient, V) c(unname(value), sqrt(drop(gradient %*% V %*% gradient)))

a <- lm(experience ~ education, wages)
b <- lm(log(wage) ~ education + experience, wages)
V <- stacked(a, b, rep(seq_len(nrow(wages)), 2), c(hc1(a), hc1(b)))
out$indirect <- delta(coef(a)[2] * coef(b)[3], c(0, coef(b)[3], 0, 0, coef(a)[2]), V)
out$total <- delta(coef(lm(log(wage) ~ education, wages))[2], c(0, coef(b)[3], 0, 1, coef(a)[2]), V)
product <- function(d, rows) {
  d <- d[rows, ]
  coef(lm(experience ~ education, d))[2] * coef(lm(log(wage) ~ education + experience, d))[3]
}
draws <- boot::boot(wages, product, 4000)$t
out$indirect_bootstrap <- c(sd(draws), unname(quantile(draws, c(0.025, 0.975))))

early <- firms$year < 1945
a <- lm(invest ~ value + capital, firms[early, ])
b <- lm(invest ~ value + capital, firms[!early, ])
G <- length(unique(firms$firm))
scale <- function(m) G / (G - 1) * (nobs(m) - 1) / df.residual(m)
V <- stacked(a, b, c(firms$firm[early], firms$firm[!early]), c(scale(a), scale(b)))
out$clustered_gap <- delta(coef(b)[2] - coef(a)[2], c(0, -1, 0, 0, 1, 0), V)
R <- cbind(0, -diag(2), 0, diag(2))
d <- R %*% c(coef(a), coef(b))
out$clustered_wald <- drop(t(d) %*% solve(R %*% V %*% t(R), d))

# A logit beside a line, from each one's scores and bread.
a <- glm(I(union == "yes") ~ education, binomial, wages, control = list(epsilon = 1e-14))
b <- lm(log(wage) ~ education, wages)
influence <- function(m) (estfun(m) %*% bread(m))[, 2] / nobs(m) * sqrt(hc1(m))
out$logit_gap <- unname(c(coef(a)[2] - coef(b)[2], sqrt(sum((influence(a) - influence(b))^2))))

# Groups share no rows, so the test of equality weighs each by its own robust variance.
groups <- lapply(split(wages, wages$sector), function(d) lm(log(wage) ~ education, d))
slopes <- sapply(groups, function(m) coef(m)[2])
weights <- 1 / sapply(groups, function(m) vcovHC(m, "HC1")[2, 2])
out$three_groups <- sum(weights * (slopes - weighted.mean(slopes, weights))^2)

jsonlite::write_json(out, "tests/references/several_models.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
