# Writes matching.json. Run from the project's root.
library(Matching)
library(MatchIt)
d <- read.csv("specs/data/training.csv")
f <- treat ~ age + educ + race + married + nodegree + re74 + re75
exact <- glm.control(epsilon = 1e-14)
p <- fitted(glm(f, binomial, d, control = exact))
att <- function(w) unname(coef(lm(re78 ~ treat, d, weights = w))[2])
nearest <- function(...) c(Match(d$re78, d$treat, p, distance.tolerance = 1e-18, ...)$est)
pairs <- outer(p[d$treat == 1], p[d$treat == 0], "-")
smoothed <- function(K) mean(d$re78[d$treat == 1] - K %*% d$re78[d$treat == 0] / rowSums(K), na.rm = TRUE)
within <- sapply(split(d, d$married), function(g) {
  score <- fitted(glm(treat ~ age + educ + re74, binomial, g, control = exact))
  sum(g$treat) * Match(g$re78, g$treat, score, distance.tolerance = 1e-18)$est
})
w <- 1 + d$age %% 3
weighted <- fitted(glm(f, quasibinomial, d, weights = w, control = exact))
odds <- ifelse(d$treat == 1, 1, p / (1 - p))
balance <- summary(matchit(f, d, distance = p, replace = TRUE))
covariates <- with(d, cbind(age, educ, race == "black", race == "hispan", race == "white", married, nodegree, re74, re75))
signed <- ifelse(d$treat == 1, 1, -1) * odds / ave(odds, d$treat, FUN = sum)
scale <- with(as.data.frame(balance$sum.all[-1, ]), (`Means Treated` - `Means Control`) / `Std. Mean Diff.`)

# The stacked estimating equations of AIPW, with a numerical Jacobian.
X <- cbind(1, scale(model.matrix(f, d)[, -1]))
k <- ncol(X)
y <- d$re78 / 1000
equations <- function(b) {
  e <- plogis(c(X %*% b[1:k])); m1 <- c(X %*% b[k + 1:k]); m0 <- c(X %*% b[2 * k + 1:k]); t <- d$treat
  w * cbind(X * (t - e), X * t * (y - m1), X * (1 - t) * (y - m0),
            m1 - m0 + t * (y - m1) / e - (1 - t) * (y - m0) / (1 - e) - b[3 * k + 1])
}
b <- c(glm.fit(X, d$treat, w, family = binomial(), control = exact)$coef,
       lm.wfit(X, y, w * d$treat)$coef, lm.wfit(X, y, w * (1 - d$treat))$coef, 0)
b[3 * k + 1] <- sum(equations(b)[, 3 * k + 1]) / sum(w)
influence <- (equations(b) %*% t(solve(numDeriv::jacobian(function(b) colSums(equations(b)), b))))[, 3 * k + 1]

jsonlite::write_json(list(
  nearest = nearest(), three = nearest(M = 3), caliper = nearest(caliper = 0.005 / sqrt(mean((p - mean(p))^2))),
  radius = smoothed(abs(pairs) <= 0.02), kernel = smoothed(pmax(1 - (pairs / 0.06)^2, 0)),
  narrow = smoothed(pmax(1 - (pairs / 0.002)^2, 0)), ipw = att(odds), by = sum(within) / sum(d$treat),
  weighted = att(w * ifelse(d$treat == 1, 1, weighted / (1 - weighted))),
  ipw_error = sqrt(sandwich::vcovHC(lm(re78 ~ treat, d, weights = odds), "HC1")[2, 2]),
  before = unname(balance$sum.all[-1, "Std. Mean Diff."]), after = unname(colSums(covariates * signed) / scale),
  aipw = 1000 * unname(c(b[3 * k + 1], sqrt(sum(influence^2))))
), "tests/references/matching.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
