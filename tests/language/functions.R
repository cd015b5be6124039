# Writes functions.json: what R and dplyr give for each expression. Run it in this folder.
suppressMessages(library(dplyr))
d <- data.frame(
  x = c(3, 1, NA, 3, 10, -2, 1500, 0.25, 3, 7, 5),
  z = c(NA, 2, NA, 4, 1, -7, 8, 9, 3, NA, 5),
  g = c("a", "b", "a", "a", "b", "c", "b", "a", "b", "a", "b"),
  s = c("600519", "ST中国", NA, "a.b", "q", "Abc", "银行 A", "x1", "abc", "st", "é"),
  day = as.Date("2020-02-27") + c(0, 1, 2, 3, NA, 40, 400, -9000, 5, 6, 7)
)
same <- c(
  "quantile(x, 0.3, na.rm = TRUE)", "quantile(x, 1, na.rm = TRUE)", "quantile(x, 0, na.rm = TRUE)",
  "ntile(x, 4)", "ntile(x, 3)", "ntile(x, 20)", "cumsum(x)", "cumsum(g == 'a')", "first(z)", "last(s)",
  "first(z, na_rm = TRUE)", "n_distinct(x)", "n_distinct(x, na.rm = TRUE)", "pmin(x, z)", "pmax(x, z, 2)",
  "pmax(x, z, na.rm = TRUE)", "coalesce(x, z, 0)", "coalesce(s, 'none')", "cut(x, c(0, 3, 10))",
  "cut(x, c(-Inf, 3, 1000, Inf))", "cut(x, c(1, 3, 10), right = FALSE)",
  "cut(x, c(1, 3, 10), include.lowest = TRUE)", "cut(x, c(10, 3, 1), right = FALSE, include.lowest = TRUE)",
  "cut(z, 3)", "cut(x, c(0, 1500, 1501))", "cut(x, c(0, 3, 10), labels = c('low', 'high'))",
  "cut(x, c(0, 3, 10), labels = FALSE)", "cut(x, c(0, 5))",
  "cut(z, quantile(z, c(0, 0.5, 1), na.rm = TRUE), include.lowest = TRUE)",
  "case_when(x > 3 ~ 'big', z > 3 | x < 0 ~ 'other')", "case_when(x > 3 ~ 1, TRUE ~ z)",
  "case_when(x > 3 ~ NA, z > 3 ~ 2, .default = 0)", "substr(s, 2, 3)", "substr(s, 0, 1)", "substr(s, 3, 2)",
  "substr(s, 1, z)", "substr(x, 1, 3)", "substr(day, 1, 7)", "paste(g, x)", "paste(g, s, x > 2, sep = '_')",
  "paste0(day, z / 3)", "startsWith(s, 'ST')", "startsWith(s, g)", "endsWith(s, 'c')", "grepl('^a|国$', s)",
  "grepl('st', s, ignore.case = TRUE)", "grepl('.', s, fixed = TRUE)", "grepl('\\\\d{2}', s)",
  "grepl('^[[:alpha:]]+$', s)", "day + 2", "z + day", "day - 365", "day - as.Date('2020-01-01')",
  "day - mean(day, na.rm = TRUE)", "pmin(day, as.Date('2020-03-01'))"
)
plain <- function(v) {
  v <- if (inherits(v, "difftime")) as.numeric(v) else if (is.factor(v) || inherits(v, "Date")) as.character(v) else v
  unname(rep_len(v, nrow(d)))
}
by_g <- function(code) plain(mutate(d, v = !!str2lang(code), .by = g)$v)
found <- lapply(setNames(nm = same), function(code) plain(eval(str2lang(code), d)))
found[["rank(x)"]] <- rank(d$x, na.last = "keep")
for (ties in c("min", "max", "first")) {
  found[[sprintf("rank(x, ties.method = '%s')", ties)]] <- rank(d$x, na.last = "keep", ties.method = ties)
}
found[["rank(x, by = g)"]] <- by_g("rank(x, na.last = 'keep')")
found[["quantile(x, 0.75, by = g)"]] <- by_g("quantile(x, 0.75, na.rm = TRUE)")
found[["cumsum(1, by = g)"]] <- by_g("row_number()")
for (code in c("ntile(x, 2", "cumsum(x", "first(z", "last(z", "last(day", "n_distinct(x")) {
  found[[paste0(code, ", by = g)")]] <- by_g(paste0(code, ")"))
}
lines <- function(values) paste0(
  sprintf("  %s: %s", sapply(names(values), jsonlite::toJSON, auto_unbox = TRUE),
          sapply(values, jsonlite::toJSON, na = "null", digits = NA)), collapse = ",\n")
cat('{"data": {\n', lines(lapply(d, plain)), '\n}, "values": {\n', lines(found), "\n}}\n", sep = "", file = "functions.json")
