# An event study's mean effect, and the errors of rival forecasts. Run it in this folder.
counties <- subset(read.csv("../../specs/data/minimum_wage.csv"), first %in% c(0, 2006))
study <- fixest::feols(log(employment) ~ i(year, first > 0, ref = 2005) | county + year, counties, cluster = ~county)
b <- coef(study)
wald <- drop(b[1:2] %*% solve(vcov(study)[1:2, 1:2], b[1:2])) / 2

macro <- read.csv("../../specs/data/us_macro.csv")
y <- macro$unemp
end <- match("1998Q4", macro$quarter)
ahead <- function(x, lags, steps) {
  fit <- ar.ols(x, aic = FALSE, order.max = lags, demean = FALSE, intercept = TRUE)
  as.vector(predict(fit, x, n.ahead = steps)$pred)
}
paths <- list(ahead(y[1:end], 1, 8), ahead(y[1:end], 2, 8), exp(ahead(log(y[1:end]), 1, 8)))
accuracy <- sapply(paths, function(path) forecast::accuracy(path, y[end + 1:8])[1, c("RMSE", "MAPE")])
backtest <- function(lags) sapply((end - 11):end, function(t) y[t] - ahead(y[1:(t - 1)], lags, 1))

jsonlite::write_json(
  list(
    mean_effect = mean(b[3:4]),
    pretrend = pf(wald, 2, length(unique(counties$county)) - 1, lower.tail = FALSE),
    rmse = accuracy["RMSE", ],
    mape = accuracy["MAPE", ],
    diebold_mariano = unname(forecast::dm.test(backtest(1), backtest(2))$p.value)
  ),
  "rivals.json",
  auto_unbox = TRUE, digits = NA, pretty = TRUE
)
