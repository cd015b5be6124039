# Writes did.json. Run from the project's root: Rscript tests/references/did.R
# The columns and samples are those of tests/builtin/estimators/test_did.py.
library(did)
library(fixest)

d <- read.csv("specs/data/minimum_wage.csv")
d <- transform(d, y = log(employment), size = log(population), w = 1 + county %% 7, x = (county * year) %% 13,
               yearly = ifelse(first > 0, 1, (county + year) %% 3), first = as.numeric(first))
gappy <- subset(d, (county * 7 + year * 3) %% 11 != 0)
dated <- subset(gappy, county %in% county[raised == 0])
adopters <- subset(d, first > 0)
early <- transform(d, first = ifelse(county %% 50 == 1, 2003, first), raised = ifelse(county %% 50 == 1, 1, raised))

record <- function(att, se, time = NULL, estimate = NULL, std_error = NULL) {
  list(att = unname(c(att, se)), event = if (length(time)) unname(cbind(time, estimate, std_error)[time != -1, ]))
}

cs <- function(data, ...) {
  cells <- suppressWarnings(att_gt("y", "year", "county", "first", data = data, base_period = "universal",
                                   bstrap = FALSE, cband = FALSE, ...))
  all <- aggte(cells, "simple", na.rm = TRUE)
  path <- aggte(cells, "dynamic", na.rm = TRUE)
  record(all$overall.att, all$overall.se, path$egt, path$att.egt, path$se.egt)
}

# Each comparison on the counties that have both of its years.
pairwise <- function(data) {
  cells <- subset(expand.grid(g = c(2004, 2006, 2007), t = 2004:2007), t >= g)
  found <- mapply(function(g, t) {
    both <- merge(subset(data, year == g - 1 & first %in% c(0, g)), subset(data, year == t), by = "county")
    treated <- as.numeric(both$first.x == g)
    c(DRDID::drdid_panel(both$y.y, both$y.x, treated, cbind(1, both$size.x))$ATT, sum(treated))
  }, cells$g, cells$t)
  list(att = I(weighted.mean(found[1, ], found[2, ])))
}

times <- function(table) as.numeric(sub(".*::", "", rownames(table)))

sun_abraham <- function(data, formula = y ~ sunab(first, year) | county + year, cluster = ~county, ...) {
  data$first[data$first == 0] <- 10000
  fit <- feols(formula, data, cluster = cluster, ...)
  att <- coeftable(summary(fit, agg = "att"))["ATT", ]
  path <- coeftable(fit)
  path <- path[grepl("::", rownames(path)), ]
  record(att[1], att[2], times(path), path[, 1], path[, 2])
}

twfe <- function(data) {
  data$since <- ifelse(data$first == 0 | !data$county %in% dated$county, -1, pmin(pmax(data$year - data$first, -3), 2))
  att <- coeftable(feols(y ~ raised + x | county + year, data, weights = ~w, cluster = ~state))
  path <- coeftable(feols(y ~ i(since, ref = -1) + x | county + year, data, weights = ~w, cluster = ~state))[1:5, ]
  record(att[1, 1], att[1, 2], times(path), path[, 1], path[, 2])
}

# Borusyak, Jaravel and Spiess (2024), theorem 3, with dense matrices.
imputation <- function(data) {
  Z <- model.matrix(~ x + factor(county) + factor(year), data)
  on <- data$raised == 1
  w <- data$w
  bread <- solve(crossprod(Z[!on, ], w[!on] * Z[!on, ]))
  gap <- drop(data$y - Z %*% bread %*% crossprod(Z[!on, ], (w * data$y)[!on]))
  effect <- function(chosen) {
    v <- w * chosen / sum(w * chosen)
    v[!on] <- -w[!on] * Z[!on, ] %*% bread %*% crossprod(Z[on, ], v[on])
    cell <- paste(data$first, data$year)
    centre <- ifelse(chosen, ave(v^2 * gap, cell, FUN = sum) / ave(v^2, cell, FUN = sum), 0)
    c(sum((v * gap)[on]), sqrt(sum(rowsum(v * (gap - centre), data$county)^2)))
  }
  path <- sapply(0:3, function(time) effect(on & data$year - data$first == time))
  record(effect(on)[1], effect(on)[2], 0:3, path[1, ], path[2, ])
}

pretrend <- wald(feols(y ~ i(year, I(first > 0), ref = 2006) | county + year, subset(d, first %in% c(0, 2007)),
                       cluster = ~county), "200[345]", print = FALSE)

jsonlite::write_json(list(
  plain = cs(d),
  adjusted = cs(d, xformla = ~ size + x, weightsname = "w", control_group = "notyettreated"),
  yearly_weights = cs(d, xformla = ~size, weightsname = "yearly"),
  no_never_treated = cs(adopters, control_group = "notyettreated"),
  always_treated = cs(early),
  by_state = cs(d, clustervars = "state"),
  unbalanced = pairwise(gappy),
  sun_abraham = sun_abraham(d),
  sun_abraham_unbalanced = sun_abraham(dated, y ~ sunab(first, year) + x | county + year, ~state, weights = ~w),
  sun_abraham_last_cohort = sun_abraham(transform(subset(adopters, year < 2007), first = first * (first < 2007))),
  twfe = twfe(gappy),
  imputation = imputation(dated),
  pretrend = c(pretrend$stat, pretrend$p)
), "tests/references/did.json", digits = 12, auto_unbox = TRUE, pretty = TRUE, null = "null")
