# Writes limited.json. Run it from the repository's root: Rscript tests/references/limited.R
# Heckman's and the truncated model are worked out from their definitions, with no package for them.
for (name in c("MASS", "pscl", "AER", "nnet", "mlogit", "numDeriv")) library(name, character.only = TRUE)

# Each data set gains the weights `w` and the clusters `g` that the tests derive in the same way.
read <- function(name, by) {
  d <- read.csv(file.path("specs/data", paste0(name, ".csv")), stringsAsFactors = TRUE)
  transform(d, w = 1 + d[[by]] %% 3, g = d[[by]])
}
boats <- read("boating", "income")
women <- read("married_women", "age")
jobs <- transform(read("bank_jobs", "education"), job = factor(job, c("custodial", "admin", "manage")))
births <- read("first_births", "siblings")
travel <- read("travel", "income")
wages <- read.csv("specs/data/wages.csv", stringsAsFactors = TRUE)

# `estimate` and each covariance are in the same order. `logged` are the places of logged parameters.
record <- function(estimate, log_likelihood, covariances, logged = NULL) {
  estimate[logged] <- exp(estimate[logged])
  factor <- replace(rep(1, length(estimate)), logged, estimate[logged])
  c(list(estimate = unname(estimate), log_likelihood = as.numeric(log_likelihood)),
    lapply(covariances, function(V) unname(sqrt(diag(V)) * factor)))
}

# Errors from numerical derivatives of each row's log-likelihood, at a package's estimates.
by_rows <- function(estimate, rows, d, log_likelihood = sum(rows(estimate)), logged = NULL) {
  bread <- solve(-hessian(function(p) sum(rows(p)), estimate, method.args = list(d = 0.01)))
  scores <- jacobian(rows, estimate)
  around <- function(S) bread %*% crossprod(S) %*% bread
  record(estimate, log_likelihood, logged = logged,
         list(classical = bread, hc0 = around(scores), clustered = around(rowsum(scores, d$g))))
}
by_package <- function(m, d, estimate = coef(m), logged = NULL) {
  clustered <- vcovCL(m, cluster = d$g, type = "HC0", cadjust = FALSE)
  record(estimate, logLik(m), list(classical = vcov(m), hc0 = sandwich(m), clustered = clustered), logged)
}
climb <- function(start, rows) {
  for (round in 1:3) start <- optim(start, function(p) -sum(rows(p)), function(p) -grad(function(q) sum(rows(q)), p),
    method = "BFGS", control = list(reltol = 1e-15, maxit = 1000, parscale = abs(start) + 0.01))$par
  start
}
margins <- function(m, variable, ...) {
  found <- marginaleffects::avg_slopes(m, variables = variable, numderiv = "richardson", ...)
  list(effect = I(found$estimate), effect_error = I(found$std.error))
}
fits <- list()

f <- trips ~ quality + ski + costS
X <- model.matrix(f, boats)
nb <- glm.nb(f, boats, control = glm.control(1e-13, 200))
fits$negative_binomial <- by_rows(c(coef(nb), log(nb$theta)), function(p)
  dnbinom(boats$trips, mu = exp(X %*% p[1:4]), size = exp(p[5]), log = TRUE), boats, logLik(nb), 5)
fits$negative_binomial$prediction <- predict(nb, boats[1, ], type = "response")
exposed <- glm.nb(trips ~ quality + offset(log(income)), boats, control = glm.control(1e-13, 200))
fits$exposure <- list(estimate = unname(c(coef(exposed), exposed$theta)), log_likelihood = c(logLik(exposed)),
                      prediction = predict(exposed, boats[1, ], type = "response"))
f <- trips ~ quality + ski + costS | quality + income
two_part <- function(m) c(by_package(m, boats), margins(m, "quality"), prediction = unname(predict(m, boats[1, ])))
with_theta <- function(m) list(estimate = unname(c(coef(m), m$theta)), log_likelihood = c(logLik(m)),
  classical = unname(c(sqrt(diag(vcov(m))), m$theta * m$SE.logtheta)), prediction = unname(predict(m, boats[1, ])))
fits$hurdle <- two_part(hurdle(f, boats, reltol = 1e-15))
fits$hurdle_poisson <- two_part(hurdle(f, boats, zero.dist = "poisson", reltol = 1e-15))
fits$hurdle_geometric <- two_part(hurdle(f, boats, dist = "geometric", reltol = 1e-15))
fits$hurdle_negative_binomial <- with_theta(hurdle(f, boats, dist = "negbin", reltol = 1e-15))
fits$hurdle_both <- with_theta(hurdle(trips ~ quality + ski + costS | I(quality > 0) + costS, boats, dist = "negbin",
                                     zero.dist = "negbin", reltol = 1e-15))
fits$hurdle_both$classical <- NULL
fits$zero_inflated <- two_part(zeroinfl(f, boats, reltol = 1e-15))
fits$zero_inflated_negative_binomial <- with_theta(zeroinfl(f, boats, dist = "negbin", reltol = 1e-15))

f <- hours ~ education + age + youngkids
survreg_case <- function(m, d) by_package(m, d, c(coef(m), if (nrow(m$var) > length(coef(m))) log(m$scale)),
                                          if (nrow(m$var) > length(coef(m))) nrow(m$var))
m <- tobit(f, data = women)
X <- model.matrix(f, women)
slope <- function(p) mean(pnorm(X %*% p[1:4] / exp(p[5]))) * p[2]
p <- c(coef(m), log(m$scale))
z <- sum(X[1, ] * coef(m)) / m$scale
fits$tobit <- c(survreg_case(m, women), list(effect = I(unname(slope(p))), prediction = m$scale * (z * pnorm(z) + dnorm(z)),
  effect_error = I(c(sqrt(grad(slope, p) %*% vcov(m) %*% grad(slope, p))))))
fits$tobit_two_limits <- survreg_case(tobit(pmin(hours, 2000) ~ education + age + youngkids, right = 2000, data = women), women)
fits$tobit_varying <- survreg_case(survreg(Surv(pmin(hours, 50 * age), hours < 50 * age) ~ education + age + youngkids,
                                           women, dist = "gaussian"), women)
working <- subset(women, hours > 0)
X <- model.matrix(f, working)
rows <- function(p) c(dnorm(working$hours, X %*% p[1:4], exp(p[5]), log = TRUE) - pnorm(X %*% p[1:4] / exp(p[5]), log.p = TRUE))
p <- climb(c(coef(lm(f, working)), log(800)), rows)
mass <- function(h, power) h^power * dnorm(h, sum(X[1, ] * p[1:4]), exp(p[5]))
fits$truncated <- c(by_rows(p, rows, working, logged = 5),
  prediction = integrate(mass, 0, 2e4, power = 1)$value / integrate(mass, 0, 2e4, power = 0)$value)

seen <- women$works == "yes"
y <- ifelse(seen, log(women$wage), 0)
X <- model.matrix(~ education + experience, women)
Z <- model.matrix(~ education + age + youngkids, women)
probit <- function(p) c(pnorm((2 * seen - 1) * Z %*% p, log.p = TRUE))
gamma <- coef(glm(seen ~ Z - 1, family = binomial("probit"), epsilon = 1e-15))
mills <- function(gamma) c(dnorm(Z %*% gamma) / pnorm(Z %*% gamma))
second <- lm(y ~ cbind(X, mills(gamma)) - 1, subset = seen)
# Greene (2003), section 22.4.3.
W <- model.matrix(second)
delta <- (mills(gamma) * (mills(gamma) + c(Z %*% gamma)))[seen]
b <- coef(second)[[4]]
s2 <- mean(resid(second)^2) + b^2 * mean(delta)
V <- solve(-hessian(function(p) sum(probit(p)), gamma))
cross <- t(W * delta) %*% Z[seen, ]
inverse <- solve(crossprod(W))
own <- inverse %*% (t(W * (s2 - b^2 * delta)) %*% W + b^2 * cross %*% V %*% t(cross)) %*% inverse
fits$two_step <- list(estimate = unname(c(coef(second), gamma)), classical = unname(sqrt(c(diag(own), diag(V)))))
rows <- function(p) {
  e <- (y - X %*% p[1:3]) / exp(p[8])
  ifelse(seen, dnorm(e, log = TRUE) - p[8] + pnorm((Z %*% p[4:7] + p[9] * e) / sqrt(1 - p[9]^2), log.p = TRUE),
         pnorm(-Z %*% p[4:7], log.p = TRUE))
}
fits$heckman <- by_rows(suppressWarnings(climb(c(coef(second)[1:3], gamma, log(s2) / 2, b / sqrt(s2)), rows)), rows, women, logged = 8)

f <- job ~ education + minority
for (link in c("logistic", "probit")) {
  m <- polr(f, jobs, method = link, Hess = TRUE, control = list(reltol = 1e-15, ndeps = rep(1e-5, 4)))
  fits[[paste0("ordered_", link)]] <- c(by_package(m, jobs, c(coef(m), m$zeta)), margins(m, "education"),
                                        list(prediction = unname(predict(m, jobs[1, ], type = "probs"))))
}
m <- multinom(f, jobs, reltol = 1e-16, abstol = 0, maxit = 1000, trace = FALSE)
X <- model.matrix(f, jobs)
rows <- function(p) {
  index <- cbind(0, X %*% matrix(p, 3))
  index[cbind(seq_len(nrow(X)), jobs$job)] - log(rowSums(exp(index)))
}
fits$multinomial <- c(by_rows(c(t(coef(m))), rows, jobs, logLik(m)), margins(m, "education"),
                      list(prediction = unname(predict(m, jobs[1, ], type = "probs"))))
m <- mlogit(choice ~ gcost + wait, dfidx(transform(travel, choice = choice == "yes"), idx = c("individual", "mode")), tol = 1e-14)
k <- clogit(choice == "yes" ~ mode + gcost + wait + strata(individual), travel, method = "efron", cluster = g)
fits$conditional_logit <- record(coef(m), logLik(m), list(classical = vcov(m), hc0 = sandwich(m), clustered = vcov(k)))
shares <- fitted(m, type = "probabilities")
fits$conditional_logit$own_effect <- mean(shares * (1 - shares)) * coef(m)[["gcost"]]

f <- Surv(age, birth) ~ education + immigrant
for (law in c("weibull", "exponential", "lognormal", "loglogistic")) {
  m <- survreg(f, births, dist = law)
  fits[[law]] <- c(survreg_case(m, births), prediction = unname(predict(m, births[1, ], type = "quantile", p = 0.5)))
}
m <- coxph(f, births)
curve <- summary(survfit(m, births[1, ]), times = c(20, 30))
fits$cox <- c(record(coef(m), logLik(m), list(classical = vcov(m), hc0 = vcov(coxph(f, births, robust = TRUE)),
  clustered = vcov(coxph(f, births, cluster = g)))), list(prediction = c(curve$surv), prediction_error = c(curve$std.err)))
m <- coxph(f, births, weights = w, robust = TRUE)
fits$cox_weighted <- record(coef(m), logLik(m), list(classical = m$naive.var, hc0 = vcov(m)))

tests <- list()
last <- function(table, column = 4) unname(unlist(table[2, column + 0:1]))
htest <- function(found) unname(c(found$statistic, found$p.value))
poisson <- glm(trips ~ quality + ski + costS, "poisson", boats, epsilon = 1e-13)
tests$poisson <- last(lrtest(update(poisson, . ~ . - ski), poisson))
tests$boundary <- last(suppressWarnings(lrtest(poisson, nb))) * c(1, 0.5)
tests$ordered <- last(lrtest(polr(job ~ 1, jobs), polr(job ~ education + minority, jobs)))
tests$hurdle <- last(lrtest(hurdle(trips ~ 1, boats), hurdle(trips ~ ski | income, boats)))
tests$weibull <- last(lrtest(survreg(f, births, dist = "exponential"), survreg(f, births)))
tests$cox <- unname(summary(coxph(f, births))$logtest[c(1, 3)])
tests$proportional_hazards <- unname(cox.zph(coxph(f, births))$table["GLOBAL", c(1, 3)])
choices <- dfidx(transform(travel, choice = choice == "yes"), idx = c("individual", "mode"))
tests$hausman_mcfadden <- htest(hmftest(mlogit(choice ~ gcost + wait, choices, reflevel = "bus", tol = 1e-14),
  mlogit(choice ~ gcost + wait, choices, reflevel = "bus", alt.subset = c("bus", "car", "train"), tol = 1e-14)))
curve <- survfit(Surv(age, birth) ~ 1, births, conf.type = "log-log")
curve <- lapply(unclass(curve)[c("time", "surv", "lower", "upper")], `[`, curve$n.event > 0)
unemployment <- read.csv("specs/data/us_macro.csv")$unemp
gain <- 2 * diff(sapply(c(0, 2), function(q) arima(unemployment, c(1, 1, q), method = "ML")$loglik))
tests$arima <- c(gain, pchisq(gain, 2, lower.tail = FALSE))
tests$linear <- htest(dispersiontest(poisson))
tests$quadratic <- htest(dispersiontest(poisson, trafo = 2))
m <- lm(wage ~ education + experience, wages)
tests$effects <- last(lrtest(update(m, . ~ . + occupation - experience), update(m, . ~ . + occupation)))
tests$chosen <- htest(bptest(m, ~ age + I(age^2) + occupation, data = wages))
tests$original <- htest(bptest(m, ~ age, studentize = FALSE, data = wages))
rival <- lm(wage ~ education + gender + union, wages)
tests$j_test <- unname(unlist(jtest(m, rival)[1, 3:4]))
tests$j_robust <- unname(unlist(jtest(m, rival, vcov. = sandwich)[1, 3:4]))
tests$cox_test <- unname(unlist(coxtest(m, rival)[1, 3:4]))
tests$encompassing <- unname(unlist(encomptest(m, rival, data = wages)[1, 3:4]))

found <- list(fits = fits, tests = tests, curve = curve, opg = unname(sqrt(diag(vcovOPG(poisson)))))
writeLines(jsonlite::toJSON(found, auto_unbox = TRUE, digits = I(10), pretty = TRUE), "tests/references/limited.json")
