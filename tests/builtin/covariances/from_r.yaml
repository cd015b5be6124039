# Each `values` holds the standard errors, as its `r` call printed them.
# R 4.5.3 with sandwich 3.1.3, lmtest 0.9.40, car 3.1.5 and fixest 0.14.2, in the project's folder, after:
#
#   library(sandwich); library(lmtest); library(fixest)
#   w <- read.csv("specs/data/wages.csv"); g <- read.csv("specs/data/investment.csv")
#   u <- read.csv("specs/data/us_macro.csv"); p <- read.csv("specs/data/participation.csv")
#   k <- read.csv("specs/data/consumption.csv"); s <- read.csv("specs/data/cigarettes.csv")
#   gaps <- subset(g, year != 1940 & !(firm == "IBM" & year > 1948))
#   m <- lm(log(wage) ~ education + experience + occupation, w)
#   mw <- lm(log(wage) ~ education + experience, w, weights = age)
#   m0 <- lm(wage ~ 0 + education + experience, w)
#   mu <- lm(unemp ~ tbill + log(gdp), u)
#   tight <- glm.control(epsilon = 1e-14)
#   ml <- glm(participation == "yes" ~ income + age, binomial, p, control = tight)
#   se <- function(v) sqrt(diag(v))
#   h <- function(t) c(t$statistic, t$p.value, t$parameter)
#   f <- function(t) c(t$F[2], t$`Pr(>F)`[2], abs(t$Df[2]), t$Res.Df[2])
#   rooted <- function(m) lm(I(sqrt(weights(m)) * model.response(m$model)) ~ 0 + I(sqrt(weights(m)) * model.matrix(m)))

hc0 with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc0, tests: []}
  r: |
    se(vcovHC(mw, "HC0"))
  values: [0.128533112474, 0.00869957941693, 0.00186832134663]

hc1 with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc1, tests: []}
  r: |
    se(vcovHC(mw, "HC1"))
  values: [0.12889568897, 0.00872411988717, 0.00187359165709]

hc2 with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc2, tests: []}
  r: |
    se(vcovHC(mw, "HC2"))
  values: [0.129443795658, 0.00876742921315, 0.00187927695293]

hc3 with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc3, tests: []}
  r: |
    se(vcovHC(mw, "HC3"))
  values: [0.13036824484, 0.00883636905306, 0.00189035430468]

robust with a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, se: robust, tests: []}
  r: |
    se(vcovHC(m, "HC1"))
  values: [0.19318567531, 0.0103720498498, 0.00175105294125, 0.0910243712378, 0.109348766414, 0.103465539066, 0.0876128733955, 0.0963909976924]

hc3 through the origin:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + education + experience, se: hc3, tests: []}
  r: |
    se(vcovHC(m0, "HC3"))
  values: [0.0259468525964, 0.0143140730862]

hc1 with two effects:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm + year, se: hc1, tests: []}
  r: |
    se(vcov(feols(invest ~ value + capital | firm + year, g), "hetero"))
  values: [0.0191007534213, 0.0528701098403]

hc3 with a weighted effect:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm, weights: capital, se: hc3, tests: []}
  r: |
    se(vcovHC(lm(invest ~ value + capital + firm, g, weights = capital), "HC3"))[2:3]
  values: [0.0190900668887, 0.0983154559698]

hc3 of a logit:
  spec: |
    dataset: {path: "DATA/participation.csv"}
    models:
      m: {formula: participation ~ income + age, estimator: logit, se: hc3, tests: []}
  r: |
    se(vcovHC(ml, "HC3"))
  values: [1.99009412649, 0.183981740812, 0.0660933793519]

hc1 with instruments:
  spec: |
    dataset: {path: "DATA/cigarettes.csv"}
    models:
      m: {formula: log(packs) ~ log(income) | log(price) ~ tax + taxs, se: hc1, tests: []}
  r: |
    se(vcov(feols(log(packs) ~ log(income) | log(price) ~ tax + taxs, s), "hetero"))[c(1, 3, 2)]
  values: [0.375849403266, 0.0186028267969, 0.0569102441147]

cluster with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: {cluster: occupation}, tests: []}
  r: |
    se(vcovCL(mw, ~occupation))
  values: [0.216465622519, 0.0149909955289, 0.00200818169969]

cluster through the origin:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + education + experience, se: {cluster: age}, tests: []}
  r: |
    se(vcovCL(m0, ~age))
  values: [0.0307070467438, 0.0165791588254]

cluster of a logit:
  spec: |
    dataset: {path: "DATA/participation.csv"}
    models:
      m: {formula: participation ~ income + age, estimator: logit, se: {cluster: education}, tests: []}
  r: |
    se(vcovCL(ml, ~education, type = "HC1"))
  values: [1.59455478617, 0.137201786096, 0.076483667467]

cluster with instruments:
  spec: |
    dataset: {path: "DATA/cigarettes.csv"}
    models:
      m: {formula: log(packs) ~ log(income) | log(price) ~ tax + taxs, se: {cluster: state}, tests: []}
  r: |
    se(vcov(feols(log(packs) ~ log(income) | log(price) ~ tax + taxs, s), ~state))[c(1, 3, 2)]
  values: [0.413639867301, 0.0245040907894, 0.0538145121864]

cluster that nests one of two effects:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm + year, subset: 'year != 1940 & !(firm == "IBM" & year > 1948)', se: {cluster: firm}, tests: []}
  r: |
    se(vcov(feols(invest ~ value + capital | firm + year, gaps), ~firm))
  values: [0.0129923410848, 0.0479317387807]

cluster that nests no effect:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm, se: {cluster: year}, tests: []}
  r: |
    se(vcov(feols(invest ~ value + capital | firm, g), ~year))
  values: [0.0173166218757, 0.0322635022739]

two ways that nest both effects:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm + year, se: {cluster: [firm, year]}, tests: []}
  r: |
    se(vcov(feols(invest ~ value + capital | firm + year, g), ~firm + year))
  values: [0.0113475806556, 0.0435371070144]

two ways with several rows in a cell:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: {cluster: [age, education]}, tests: []}
  r: |
    se(vcov(feols(log(wage) ~ education + experience, w, weights = ~age), ~age + education))
  values: [0.080933582925, 0.00493489257537, 0.00179502987732]

two ways, not positive definite:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, se: {cluster: [sector, ethnicity]}, tests: []}
  r: |
    se(vcov(feols(log(wage) ~ education + experience + occupation, w), ~sector + ethnicity))
  values: [0.17722951832, 0.0127167313749, 0.00115984427928, 0.0143253224499, 0.0492369746795, 0.0462526231683, 0.0153691872027, 0.0388469712091]

newey_west with its default lag:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), se: newey_west, tests: []}
  r: |
    se(NeweyWest(mu, lag = 4, prewhite = FALSE, adjust = TRUE))
  values: [3.66695155805, 0.077599377614, 0.468488640024]

newey_west with a long lag, in file order:
  spec: |
    dataset: {path: "DATA/us_macro.csv"}
    models:
      m: {formula: unemp ~ tbill + log(gdp), se: {newey_west: 150}, tests: []}
  r: |
    se(NeweyWest(mu, lag = 150, prewhite = FALSE, adjust = TRUE))
  values: [3.48462331258, 0.058509022916, 0.45003736908]

newey_west with weights:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), weights: invest, se: {newey_west: 3}, tests: []}
  r: |
    se(NeweyWest(update(mu, weights = invest), lag = 3, prewhite = FALSE, adjust = TRUE))
  values: [3.60004252343, 0.0710123570242, 0.451703343398]

newey_west in a panel:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital, se: {newey_west: 2}, tests: []}
  r: |
    se(plm::vcovNW(plm::plm(invest ~ value + capital, g, index = c("firm", "year"), model = "pooling"), maxlag = 2) * 220 / 217)
  values: [13.6244245186, 0.00980678365307, 0.0634456951817]

newey_west in a panel with gaps:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital, subset: 'year != 1940 & !(firm == "IBM" & year > 1948)', se: {newey_west: 2}, tests: []}
  r: |
    {a <- lm(invest ~ value + capital, gaps); K <- with(gaps, outer(firm, firm, "==") * pmax(1 - abs(outer(year, year, "-")) / 3, 0)); B <- summary(a)$cov.unscaled; se(B %*% t(estfun(a)) %*% K %*% estfun(a) %*% B * nobs(a) / a$df.residual)}
  values: [14.0534111255, 0.0103027108195, 0.063955139311]
