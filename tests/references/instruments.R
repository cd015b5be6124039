# Writes instruments.json, and Klein's data. Run from the repository's root.
suppressMessages({library(AER); library(systemfit); library(fixest); library(jsonlite)})
data("KleinI", package = "AER")
write.csv(data.frame(year = 1920:1941, KleinI), "specs/data/klein.csv", row.names = FALSE, quote = FALSE)
klein <- transform(read.csv("specs/data/klein.csv"), Lp = c(NA, head(cprofits, -1)), Lg = c(NA, head(gnp, -1)),
  trend = year - 1931, wages = pwage + gwage)[-1, ]
equations <- list(c = consumption ~ cprofits + Lp + wages, i = invest ~ cprofits + Lp + capital, w = pwage ~ gnp + Lg + trend)
inst <- ~ Lp + capital + Lg + gexpenditure + taxes + trend + gwage
system <- function(method, ...) {
  m <- systemfit(equations, method, data = klein, inst = if (method == "3SLS") inst, methodResidCov = "noDfCor", tol = 1e-12, ...)
  wald <- linearHypothesis(m, "c_cprofits = i_cprofits", test = "Chisq")
  e <- as.matrix(residuals(m)); Z <- model.matrix(inst, klein)
  list(coef = unname(coef(m)), se = unname(sqrt(diag(vcov(m)))), wald = wald$Chisq[2],
    r_squared = sapply(m$eq, function(each) summary(each)$r.squared),
    j = sum(crossprod(qr.fitted(qr(Z), e)) * solve(m$residCovEst)))
}
restrictions <- c("c_Lp = i_Lp", "w_gnp + w_Lg = 0.6")
correlations <- cor(residuals(systemfit(equations, data = klein)))
systems <- list(
  sur = system("SUR"), sur_iterated = system("SUR", maxiter = 1000), sur_restricted = system("SUR", restrict.matrix = restrictions),
  three_stage = system("3SLS"), three_stage_iterated = system("3SLS", maxiter = 1000),
  three_stage_restricted = system("3SLS", restrict.matrix = restrictions)
)

# None of these packages has J or the rk statistics, so they are computed from their definitions.
d <- transform(read.csv("specs/data/cigarettes.csv"), y = log(packs), p = log(price / cpi), m = log(income / population / cpi),
  z1 = (taxs - tax) / cpi, z2 = tax / cpi, z3 = log(population), late = as.numeric(year == 1995))
rows <- seq_len(nrow(d))
hansen <- function(cluster, w = rep(1, nrow(d))) {
  X <- with(d, cbind(1, m, p)) * sqrt(w); Z <- with(d, cbind(1, m, z1, z2, z3)) * sqrt(w); y <- d$y * sqrt(w)
  W <- solve(crossprod(rowsum(Z * residuals(ivreg(y ~ X - 1 | Z - 1)), cluster)))
  G <- crossprod(Z, X)
  g <- crossprod(Z, y - X %*% solve(t(G) %*% W %*% G, t(G) %*% W %*% crossprod(Z, y)))
  drop(t(g) %*% W %*% g)
}
# Kleibergen and Paap (2006), for rank 1 of the 3 x 2 first stage. The statistic is unchanged by their scaling of A and B.
rank_test <- function(cluster, score) {
  X <- residuals(lm(cbind(p, m) ~ late, d)); Z <- residuals(lm(cbind(z1, z2, z3) ~ late, d))
  Z <- Z %*% solve(chol(crossprod(Z))); X <- X %*% solve(chol(crossprod(X)))
  theta <- crossprod(Z, X); parts <- svd(theta, nu = 3)
  V <- if (score) X else X - Z %*% theta
  K <- kronecker(t(parts$v[, 2]), t(parts$u[, 2:3]))
  lambda <- K %*% c(theta)
  drop(t(lambda) %*% solve(K %*% crossprod(rowsum(cbind(Z * V[, 1], Z * V[, 2]), cluster)) %*% t(K), lambda))
}
smallest <- min(cancor(residuals(lm(cbind(p, m) ~ late, d)), residuals(lm(cbind(z1, z2, z3) ~ late, d)))$cor)^2
anderson_rubin <- function(vcov, effects = "") {
  at <- function(b) wald(feols(as.formula(paste("u ~ m + z1 + z2", effects)), transform(d, u = y - b * p), vcov = vcov), "^z", print = FALSE)
  p <- function(b) pf(at(b)$stat, 2, if (inherits(vcov, "formula")) 47 else at(b)$df2, lower.tail = FALSE) - 0.05
  list(statistic = at(0)$stat, set = c(uniroot(p, c(-5, -1.25), tol = 1e-12)$root, uniroot(p, c(-1.25, 2), tol = 1e-12)$root))
}
grunfeld <- subset(read.csv("specs/data/investment.csv"), firm %in% c("Chrysler", "IBM", "Westinghouse"))
firms <- systemfit(invest ~ value + capital, "SUR", data = plm::pdata.frame(grunfeld, c("firm", "year")), methodResidCov = "noDfCor")
write_json(
  list(
    market = unname(coef(systemfit(list(y ~ p + m, y ~ p + z1 + z2), "3SLS", data = d, inst = ~ m + z1 + z2, methodResidCov = "noDfCor"))),
    firms = unname(coef(firms)),
    systems = systems, independent = nrow(klein) * sum(correlations[upper.tri(correlations)]^2),
    hansen = list(robust = hansen(rows), cluster = hansen(d$state), weighted = hansen(rows, d$population)),
    rank = list(
      classical = list(wald = (96 - 5) / 3 * smallest / (1 - smallest), lm = 96 * smallest),
      robust = list(wald = rank_test(rows, FALSE) / 3 * (96 - 5) / 96, lm = rank_test(rows, TRUE)),
      cluster = list(wald = rank_test(d$state, FALSE) / 3 * (96 - 5) / 95 * 47 / 48, lm = rank_test(d$state, TRUE))
    ),
    first_stage_f = fitstat(feols(y ~ m | p ~ z1 + z2, d, vcov = ~state), "ivwald")[[1]]$stat,
    anderson_rubin = list(classical = anderson_rubin("iid"), robust = anderson_rubin("hetero"), cluster = anderson_rubin(~state, "| year"))
  ),
  "tests/references/instruments.json", digits = I(12), auto_unbox = TRUE
)
