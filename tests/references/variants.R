# Writes variants.json. Run it from the repository's root: Rscript tests/references/variants.R
for (name in c("lmtest", "pscl", "systemfit", "fGarch", "urca")) library(name, character.only = TRUE)
read <- function(name) read.csv(file.path("specs/data", paste0(name, ".csv")), stringsAsFactors = TRUE)
boats <- read("boating")
macro <- read("us_macro")
of_test <- function(test) unname(c(test$statistic, test$p.value))
of_fit <- function(fit, kept = TRUE) list(estimate = unname(coef(fit)[kept]), error = unname(sqrt(diag(vcov(fit)))[kept]))

# Everyone who paid the fee made a trip, so pscl's coefficient of it in the zero equation is merely huge.
separated <- hurdle(trips ~ quality + userfee, boats, reltol = 1e-14)
points <- data.frame(quality = 0, userfee = c("no", "yes"))
line <- lm(unemp ~ tbill, macro)
power <- nls(consumption ~ a + b * dpi^g, macro, c(a = 458, b = 0.1, g = 1.24))
equations <- list(consumption ~ dpi, unemp ~ tbill + gdp)
series <- apply(matrix(rnorm(2200), 200, dimnames = list(NULL, letters[1:11])), 2, cumsum)

jsonlite::write_json(list(
  hurdle = c(of_fit(separated, -6), list(aic = AIC(separated), prediction = unname(predict(separated, points)),
    ratio = unlist(lrtest(hurdle(trips ~ 1, boats), separated)[2, c("Chisq", "Df")], use.names = FALSE))),
  quasi = of_fit(glm(trips ~ quality + ski, quasipoisson, boats, epsilon = 1e-14)),
  sur = of_fit(systemfit(equations, "SUR", data = macro)),
  garch = unname(coef(garchFit(~ garch(1, 1), read("mark_pound")$change, include.mean = FALSE, trace = FALSE))),
  curves = anova(nls(consumption ~ a + b * dpi, macro, c(a = 0, b = 1)), power)[2, "F value"],
  tests = list(
    of_test(gqtest(line, order.by = ~gdp, fraction = 41, data = macro)),
    of_test(raintest(line)),
    of_test(raintest(line, fraction = 0.3, center = 0.4, order.by = ~gdp, data = macro)),
    of_test(harvtest(line))
  ),
  # The 5% critical values of the trace test, for 1 to 11 common trends.
  johansen = lapply(c(restricted_constant = "const", restricted_trend = "trend"),
    function(case) unname(ca.jo(series, "trace", case)@cval[, "5pct"]))
), "tests/references/variants.json", digits = 10, auto_unbox = TRUE)
