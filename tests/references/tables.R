# Rscript tests/references/tables.R, from the project's root. Writes tables.json.
library(fixest)
wages <- read.csv("specs/data/wages.csv")
few <- wages[1:40, ]
clustered <- function(formula, term) unname(coeftable(feols(formula, wages, cluster = ~age))[term, c(1, 2, 4)])
welch <- t.test(wage ~ union, few)
weighted <- wages[wages$gender == "male", ]
jsonlite::write_json(list(
  welch = c(unname(diff(welch$estimate)), welch$stderr, welch$p.value),
  clustered = clustered(wage ~ union, "unionyes"),
  two_way = clustered(wage ~ gender * union, "gendermale:unionyes"),
  pearson = unname(unlist(cor.test(few$wage, few$experience)[c("estimate", "p.value")])),
  spearman = unname(unlist(cor.test(few$wage, few$experience, method = "spearman", exact = FALSE)[c("estimate", "p.value")])),
  outcome_mean = c(mean(log(wages$wage)), weighted.mean(log(weighted$wage), weighted$age)),
  clusters = length(unique(weighted$age))
), "tests/references/tables.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
