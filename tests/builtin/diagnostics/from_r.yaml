# Each `values` holds the statistic, its p-value and its degrees of freedom, as its `r` call printed them.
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

breusch_pagan with a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [breusch_pagan]}
  r: |
    h(bptest(m))
  values: [12.9865925844, 0.0724357347844, 7]

breusch_pagan through the origin:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + education + experience, tests: [breusch_pagan]}
  r: |
    h(bptest(m0, ~education + experience, data = w))
  values: [10.9805685002, 0.00412667100093, 2]

breusch_pagan with every level and no intercept:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + gender + age, tests: [breusch_pagan]}
  r: |
    h(bptest(wage ~ gender + age, data = w))
  values: [0.530931655326, 0.766848647448, 2]

breusch_pagan with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, tests: [breusch_pagan]}
  r: |
    h(bptest(rooted(mw), ~education + experience, data = w))
  values: [30.6469046232, 2.21365133374e-07, 2]

breusch_pagan with an effect:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm, tests: [breusch_pagan]}
  r: |
    h(bptest(invest ~ value + capital + firm, ~value + capital, data = g))
  values: [77.8713708649, 1.23153474093e-17, 2]

white with a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [white]}
  r: |
    h(bptest(m, ~(education + experience + occupation)^2 + I(education^2) + I(experience^2), data = w))
  values: [25.6955924098, 0.176102521618, 20]

white through the origin:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + education + experience, tests: [white]}
  r: |
    h(bptest(m0, ~poly(education, experience, degree = 2), data = w))
  values: [13.2887555436, 0.020817969871, 5]

white with squares of years:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ year + I(year^2), tests: [white]}
  r: |
    h(bptest(invest ~ poly(year, 2), ~poly(year, 4), data = g))
  values: [17.3142988347, 0.00167917797812, 4]

goldfeld_quandt with ties:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ education + gender, tests: [{goldfeld_quandt: education}]}
  r: |
    h(gqtest(wage ~ education + gender, order.by = ~education, data = w))
  values: [2.7511609758, 4.19901548693e-16, 264, 264]

goldfeld_quandt by time, on an odd count:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), subset: gdp > 1620, tests: [goldfeld_quandt]}
  r: |
    h(gqtest(lm(unemp ~ tbill + log(gdp), u[-1, ])))
  values: [0.811405409952, 0.849435568977, 99, 98]

goldfeld_quandt with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, tests: [{goldfeld_quandt: experience}]}
  r: |
    h(gqtest(rooted(mw), order.by = w$experience))
  values: [1.77460433022, 1.88155656425e-06, 264, 264]

jarque_bera:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [jarque_bera]}
  r: |
    h(tseries::jarque.bera.test(resid(m)))
  values: [15.0997037949, 0.00052618805114, 2]

jarque_bera through the origin:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ 0 + income, tests: [jarque_bera]}
  r: |
    h(tseries::jarque.bera.test(resid(lm(consumption ~ 0 + income, k))))
  values: [1.1816841525, 0.553860695371, 2]

jarque_bera with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, tests: [jarque_bera]}
  r: |
    h(tseries::jarque.bera.test(weighted.residuals(mw)))
  values: [7.77753981269, 0.020470511203, 2]

shapiro_wilk with weights:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, tests: [shapiro_wilk]}
  r: |
    h(shapiro.test(weighted.residuals(mw)))
  values: [0.994699127681, 0.0620883546838]

shapiro_wilk with an effect:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm, tests: [shapiro_wilk]}
  r: |
    h(shapiro.test(resid(lm(invest ~ value + capital + firm, g))))
  values: [0.888329214561, 1.07360034557e-11]

durbin_watson:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ income, tests: [durbin_watson]}
  r: |
    h(dwtest(consumption ~ income, data = k))
  values: [1.56642433283, 0.122235778683]

durbin_watson through the origin:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ 0 + income, tests: [durbin_watson]}
  r: |
    h(dwtest(consumption ~ 0 + income, data = k))
  values: [0.84908509816, 0.0179947736563]

durbin_watson on two degrees of freedom:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ income, subset: year < 1974, tests: [durbin_watson]}
  r: |
    h(dwtest(consumption ~ income, data = k[1:4, ], iterations = 1000))
  values: [2.68263702738, 0.506646882083]

durbin_watson in file order:
  spec: |
    dataset: {path: "DATA/cigarettes.csv"}
    models:
      m: {formula: packs ~ price, subset: year == 1995, tests: [durbin_watson]}
  r: |
    h(dwtest(packs ~ price, data = subset(s, year == 1995), iterations = 100))
  values: [2.08905762781, 0.617258173076]

durbin_watson with weights:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ income, weights: year - 1969, tests: [durbin_watson]}
  r: |
    h(dwtest(rooted(lm(consumption ~ income, k, weights = year - 1969))))
  values: [1.54494212072, 0.117819311335]

durbin_watson far in the tail:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), subset: year(quarter) < 1958, tests: [durbin_watson]}
  r: |
    h(dwtest(lm(unemp ~ tbill + log(gdp), u[1:32, ]), iterations = 100))
  values: [0.259233940064, 6.07262746601e-14]

breusch_godfrey:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), tests: [{breusch_godfrey: 3}]}
  r: |
    h(bgtest(mu, 3))
  values: [186.33631221, 3.7755910532e-40, 3]

breusch_godfrey through the origin:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ 0 + income, tests: [breusch_godfrey]}
  r: |
    h(bgtest(consumption ~ 0 + income, data = k))
  values: [2.80367081462, 0.0940487605729, 1]

breusch_godfrey with a lagged outcome:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ lag(unemp), tests: [{breusch_godfrey: 2}]}
  r: |
    h(bgtest(u$unemp[-1] ~ u$unemp[-204], 2))
  values: [83.1302286367, 8.88178409588e-19, 2]

breusch_godfrey with weights:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), weights: invest, tests: [{breusch_godfrey: 2}]}
  r: |
    h(bgtest(rooted(update(mu, weights = invest)), 2))
  values: [190.561560024, 4.16949069846e-42, 2]

breusch_godfrey in a panel with gaps:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital, subset: 'year != 1940 & !(firm == "IBM" & year > 1948)', tests: [breusch_godfrey]}
  r: |
    {e <- resid(lm(invest ~ value + capital, gaps)); l <- with(gaps, e[match(paste(firm, year - 1), paste(firm, year))]); x <- length(e) * summary(lm(e ~ value + capital + replace(l, is.na(l), 0), gaps))$r.squared; c(x, pchisq(x, 1, lower.tail = FALSE), 1)}
  values: [157.174497721, 4.68834958368e-36, 1]

ljung_box with its default lags:
  spec: |
    dataset: {path: "DATA/cigarettes.csv"}
    models:
      m: {formula: packs ~ price, tests: [ljung_box]}
  r: |
    h(Box.test(resid(lm(packs ~ price, s)), 10, "Ljung"))
  values: [19.9235471246, 0.029984152963, 10]

ljung_box through the origin:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ 0 + income, tests: [{ljung_box: 3}]}
  r: |
    h(Box.test(resid(lm(consumption ~ 0 + income, k)), 3, "Ljung"))
  values: [4.05723505404, 0.25534973412, 3]

reset with a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [reset]}
  r: |
    h(resettest(m))
  values: [0.523482452517, 0.592763260784, 2, 524]

reset through the origin:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + education + experience, tests: [reset]}
  r: |
    h(resettest(m0))
  values: [10.0771513096, 5.06651441555e-05, 2, 530]

reset with an effect:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm, tests: [reset]}
  r: |
    h(resettest(invest ~ value + capital + firm, data = g))
  values: [64.0341306743, 2.48377718946e-22, 2, 205]

reset with weights and hc1:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc1, tests: [reset]}
  r: |
    {y <<- fitted(mw); f(waldtest(mw, update(mw, . ~ . + I(y^2) + I(y^3)), vcov = function(x) vcovHC(x, "HC1")))}
  values: [1.90859257579, 0.149308676196, 2, 529]

reset with a large offset:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: I(wage + 1e7) ~ education + experience, tests: [reset]}
  r: |
    h(resettest(wage ~ education + experience, data = w))
  values: [2.00745424018, 0.135352247184, 2, 529]

chow with a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [{chow: gender == "male"}]}
  r: |
    f(waldtest(m, update(m, . ~ . * gender)))
  values: [5.95906258625, 2.52000039985e-07, 8, 518]

chow through the origin:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: wage ~ 0 + education + experience, tests: [{chow: age > 40}]}
  r: |
    f(waldtest(m0, update(m0, . ~ . + I(education * (age > 40)) + I(experience * (age > 40)))))
  values: [5.77453348548, 0.00330434422415, 2, 530]

chow with weights and hc3:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc3, tests: [{chow: age > 40}]}
  r: |
    f(waldtest(mw, update(mw, . ~ . * I(age > 40)), vcov = vcovHC))
  values: [7.44381265477, 6.86711107386e-05, 3, 528]

chow with newey_west:
  spec: |
    dataset: {path: "DATA/us_macro.csv", time: quarter}
    models:
      m: {formula: unemp ~ tbill + log(gdp), se: {newey_west: 4}, tests: [{chow: year(quarter) >= 1980}]}
  r: |
    {late <<- 1:204 > 120; f(waldtest(mu, update(mu, . ~ . * late), vcov = function(x) NeweyWest(x, 4, prewhite = FALSE, adjust = TRUE)))}
  values: [22.4679927574, 1.45735134872e-12, 3, 198]

chow with an effect:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital | firm, tests: [{chow: year > 1945}]}
  r: |
    f(waldtest(lm(invest ~ value + capital + firm, g), lm(invest ~ (value + capital) * I(year > 1945) + firm, g)))
  values: [12.9390701719, 9.00899805689e-08, 3, 204]

chow with one row on a side:
  spec: |
    dataset: {path: "DATA/consumption.csv", time: year}
    models:
      m: {formula: consumption ~ income, tests: [{chow: year == 1979}]}
  r: |
    f(waldtest(lm(consumption ~ income, k), lm(consumption ~ income + I(year == 1979), k)))
  values: [0.00609059018702, 0.939978436369, 1, 7]

chow of a logit:
  spec: |
    dataset: {path: "DATA/participation.csv"}
    models:
      m: {formula: participation ~ income + age, estimator: logit, tests: [{chow: foreign == "yes"}]}
  r: |
    {t <- waldtest(ml, update(ml, . ~ . * foreign), test = "Chisq"); c(t$Chisq[2], t$`Pr(>Chisq)`[2], 3)}
  values: [38.7720926838, 1.93974040804e-08, 3]

chow with instruments:
  spec: |
    dataset: {path: "DATA/cigarettes.csv"}
    models:
      m: {formula: log(packs) ~ log(income) | log(price) ~ tax + taxs, tests: [{chow: year > 1990}]}
  r: |
    {d <- s$year > 1990; a <- AER::ivreg(log(packs) ~ (log(income) + log(price)) * d | (log(income) + tax + taxs) * d, data = s); f(car::linearHypothesis(a, grep("dTRUE", names(coef(a)), value = TRUE), test = "F"))}
  values: [3.96666793222, 0.0105082181703, 3, 90]

hypothesis, joint, with weights and hc2:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc2, tests: [{hypothesis: [education = 0.1, education = 8 * experience]}]}
  r: |
    f(car::linearHypothesis(mw, c("education = 0.1", "education = 8 * experience"), white.adjust = "hc2"))
  values: [1.40054625957, 0.247371216549, 2, 531]

hypothesis, a list of one:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [{hypothesis: [occupationsales = occupationworker]}]}
  r: |
    f(car::linearHypothesis(m, "occupationsales = occupationworker"))
  values: [10.5496249264, 0.00123628298579, 1, 526]

hypothesis, one-sided, clustered:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      m: {formula: invest ~ value + capital, se: {cluster: firm}, tests: [{hypothesis: value >= capital}]}
  r: |
    {a <- lm(invest ~ value + capital, g); d <- car::deltaMethod(a, "value - capital", vcov. = vcovCL(a, ~firm)); t <- d$Estimate / d$SE; c(t, pt(t, 10), 10)}
  values: [-1.19962362207, 0.128968045329, 10]

hypothesis, not linear:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      m: {formula: log(wage) ~ education + experience + occupation, tests: [{hypothesis: education / experience = 5}]}
  r: |
    {d <- car::deltaMethod(m, "education / experience - 5"); t <- d$Estimate / d$SE; c(t, 2 * pt(-abs(t), 526), 526)}
  values: [1.80994791061, 0.0708744509875, 526]

nested, dropping a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      small: {formula: log(wage) ~ education, tests: []}
      m: {formula: log(wage) ~ education + experience + occupation, tests: [{nested: small}]}
  r: |
    f(anova(lm(log(wage) ~ education, w), m))
  values: [16.6671954297, 1.22353455536e-17, 6, 526]

nested, combining terms, with hc1:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      small: {formula: log(wage) ~ I(education + experience), weights: age, tests: []}
      m: {formula: log(wage) ~ education + experience, weights: age, se: hc1, tests: [{nested: small}]}
  r: |
    f(car::linearHypothesis(mw, "education = experience", white.adjust = "hc1"))
  values: [103.275225346, 2.73582935184e-22, 1, 531]

nested, dropping the intercept:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      small: {formula: wage ~ 0 + education + experience, tests: []}
      m: {formula: wage ~ education + experience, tests: [{nested: small}]}
  r: |
    f(anova(m0, lm(wage ~ education + experience, w)))
  values: [16.1894877136, 6.56376165158e-05, 1, 531]

nested, a line within a factor:
  spec: |
    dataset: {path: "DATA/wages.csv"}
    models:
      small: {formula: wage ~ education, tests: []}
      m: {formula: wage ~ factor(education), tests: [{nested: small}]}
  r: |
    f(anova(lm(wage ~ education, w), lm(wage ~ factor(education), w)))
  values: [1.56973659265, 0.0777118954639, 15, 517]

nested, dropping effects:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      small: {formula: invest ~ value | firm, tests: []}
      m: {formula: invest ~ value + capital | firm + year, tests: [{nested: small}]}
  r: |
    f(anova(lm(invest ~ value + firm, g), lm(invest ~ value + capital + firm + factor(year), g)))
  values: [19.5040869062, 1.06205564492e-35, 20, 188]

nested, pooled within effects:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      small: {formula: invest ~ value + capital, tests: []}
      m: {formula: invest ~ value + capital | firm, tests: [{nested: small}]}
  r: |
    f(anova(lm(invest ~ value + capital, g), lm(invest ~ value + capital + firm, g)))
  values: [49.2070809485, 2.58792428245e-49, 10, 207]

nested, with the same effects, clustered:
  spec: |
    dataset: {path: "DATA/investment.csv", time: year, unit: firm}
    models:
      small: {formula: invest ~ value | firm, tests: []}
      m: {formula: invest ~ value + capital | firm, se: {cluster: firm}, tests: [{nested: small}]}
  r: |
    {t <- coeftable(feols(invest ~ value + capital | firm, g, cluster = ~firm))[2, ]; c(t[3]^2, t[4], 1, 10)}
  values: [34.9104264172, 0.000149336849832, 1, 10]

nested logits:
  spec: |
    dataset: {path: "DATA/participation.csv"}
    models:
      small: {formula: participation ~ 1, estimator: logit, tests: []}
      m: {formula: participation ~ income + age, estimator: logit, tests: [{nested: small}]}
  r: |
    {t <- waldtest(update(ml, . ~ 1), ml, test = "Chisq"); c(t$Chisq[2], t$`Pr(>Chisq)`[2], 2)}
  values: [31.4195075727, 1.50432134747e-07, 2]
