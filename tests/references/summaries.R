# Writes summaries.json: the figures that the summaries cite. Run it in this folder.
suppressMessages({library(sandwich); library(lmtest); library(fixest); library(plm); library(AER)})
read <- function(name) read.csv(file.path("../../specs/data", paste0(name, ".csv")))
row <- function(m, term, V) unname(coeftest(m, V)[term, c(1, 2, 4)])
sum_of <- function(m, weights, V = vcov(m)) {
  g <- setNames(numeric(length(coef(m))), names(coef(m)))
  g[names(weights)] <- weights
  c(sum(g * coef(m)), sqrt(drop(g %*% V %*% g)))
}
out <- list()

firms <- read("uk_firms")
m <- feols(log(emp) ~ log(wage) | firm + year, firms, cluster = ~firm)
out$panel <- unname(coeftable(m)["log(wage)", c(1, 2, 4)])
out$short_panel <- unname(coeftable(feols(log(emp) ~ log(capital), firms, cluster = ~firm))[2, c(1, 2, 4)])
f <- log(emp) ~ log(wage) + log(capital)
panel <- pdata.frame(firms, c("firm", "year"))
out$hausman <- unname(phtest(plm(f, panel), plm(f, panel, model = "random"))$statistic)

macro <- read("us_macro")
out$durbin_watson <- unname(dwtest(log(invest) ~ log(dpi), data = macro)$statistic)
lags <- data.frame(unemp = macro$unemp[-(1:2)], embed(macro$tbill, 3))
m <- lm(unemp ~ X1 + X2 + X3, lags)
ones <- c(X1 = 1, X2 = 1, X3 = 1)
out$long_run <- sum_of(m, ones)
out$long_run_newey_west <- sum_of(m, ones, NeweyWest(m, 4, prewhite = FALSE, adjust = TRUE))

wages <- read("wages")
m <- lm(wage ~ education * age + I(age^2), wages)
out$interaction <- sum_of(m, c(education = 1, "education:age" = mean(wages$age)))
m <- lm(log(wage) ~ experience + I(experience^2), wages)
out$square <- sum_of(m, c(experience = 1, "I(experience^2)" = 2 * mean(wages$experience)))
m <- lm(log(wage) ~ gender * married + education, wages)
out$two_by_two <- row(m, "gendermale:marriedyes", vcov(m))

smoking <- subset(read("cigarettes"), year == 1995)
out$instrument <- unname(coef(ivreg(log(packs) ~ log(price) | tax, data = smoking))[2])
out$association <- unname(coef(lm(log(packs) ~ log(price), smoking))[2])

m <- glm(trips ~ quality + ski + income, poisson, read("boating"), control = list(epsilon = 1e-14))
out$overdispersed <- row(m, "skiyes", vcovHC(m, "HC1"))
m <- glm(I(hours > 0) ~ age + education, binomial, read("married_women"), weights = 1000 + 10 * experience,
         mustart = rep(0.5, 753), control = list(epsilon = 1e-14))
out$survey_weights <- row(m, "age", vcovHC(m, "HC1"))

jsonlite::write_json(out, "summaries.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
