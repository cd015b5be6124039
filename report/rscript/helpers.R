# Stops unless these packages are installed.
need <- function(packages) {
  missing <- packages[!vapply(packages, function(name) nzchar(system.file(package = name)), TRUE)]
  if (length(missing)) {
    stop("This script needs packages that are missing. Run: install.packages(", deparse1(missing), ")", call. = FALSE)
  }
}

# The data files are beside this script. Code that is pasted into R looks in the working folder.
beside_script <- function(file) {
  sourced <- unlist(lapply(sys.frames(), function(frame) frame$ofile))
  run <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  folders <- dirname(c(rev(sourced), gsub("~+~", " ", run, fixed = TRUE), "."))
  file.path(folders[1], file)
}

# Reads a data file. The column .row numbers the source's rows, and .period counts the periods.
read_data <- function(file, types) {
  path <- beside_script(file)
  if (!file.exists(path)) stop("The data file ", path, " is missing. Keep it beside this script.", call. = FALSE)
  d <- read.csv(path, colClasses = "character", check.names = FALSE, encoding = "UTF-8")
  unescaped <- function(x) if (is.na(x) || x == "") x else URLdecode(x)
  for (name in names(types)) {
    x <- d[[name]]
    d[[name]] <- switch(types[[name]],
      number = as.numeric(x), logical = as.logical(x), date = days(x), text = x,
      "escaped text" = vapply(x, unescaped, "", USE.NAMES = FALSE)
    )
  }
  d
}

# A date or a time, as the number of days since 1970.
days <- function(text) {
  clock <- ifelse(nchar(text) > 10, substring(text, 12), "00:00:00")
  seconds <- as.POSIXct(paste(substr(text, 1, 10), clock), tz = "UTC", format = "%Y-%m-%d %H:%M:%OS")
  as.numeric(seconds) / 86400
}

date_part <- function(x, part) {
  date <- as.POSIXlt(.Date(floor(x)))
  switch(part, year = date$year + 1900, quarter = date$mon %/% 3 + 1, month = date$mon + 1)
}

# The value k periods earlier in the same unit. It is missing where that period has no row.
lagged <- function(x, k, period, unit = 1) {
  place <- match(unit, unique(unit[!is.na(unit)])) * 2^32 + period
  rep_len(x, length(period))[match(place - k, place, incomparables = NA)]
}

differenced <- function(x, k, period, unit = 1) x - lagged(x, k, period, unit)

# One number for each combination of values. It is missing where any of them is.
group_of <- function(columns) {
  codes <- lapply(unname(columns), function(x) match(x, sort(unique(x), method = "radix")))
  Reduce(function(a, b) match(both <- a * (max(b, 0, na.rm = TRUE) + 1) + b, sort(unique(both))), codes)
}

# f of each group's values, on each of the group's rows.
per_group <- function(x, by, f) {
  group <- group_of(by)
  x <- rep_len(x, length(group))
  result <- rep(NA, length(group))
  for (members in split(seq_along(group), group)) result[members] <- f(x[members])
  result
}

# f of the values that are not missing, if there are any.
of_known <- function(x, f) if (all(is.na(x))) NA else f(x[!is.na(x)])

# Groups of equal size by rank, with the larger groups first.
ntile <- function(x, groups) {
  known <- sum(!is.na(x))
  sizes <- known %/% groups + (seq_len(groups) <= known %% groups)
  rep(seq_len(groups), sizes)[rank(x, na.last = "keep", ties.method = "first")]
}

# The first of the values that is not missing.
coalesce <- function(...) Reduce(function(a, b) ifelse(rep_len(is.na(a), max(length(a), length(b))), b, a), list(...))

as_text <- function(x) if (is.numeric(x)) ifelse(is.na(x), NA, sprintf("%.15g", as.numeric(x))) else as.character(x)

# Values beyond the quantiles at `share` and 1 - `share` become those quantiles.
winsorized <- function(x, share) {
  limits <- quantile(x[is.finite(x)], c(share, 1 - share), names = FALSE)
  ifelse(is.finite(x), pmin(pmax(x, limits[1]), limits[2]), x)
}

renamed <- function(d, new_names) {
  found <- names(d) %in% names(new_names)
  names(d)[found] <- new_names[names(d)[found]]
  d
}

# Adds the columns of `other` to the rows with the same keys. A missing key matches nothing.
joined <- function(d, other, keys, how) {
  key <- group_of(rbind(d[keys], other[keys]))
  own <- head(key, nrow(d))
  theirs <- tail(key, nrow(other))
  found <- match(own, theirs, incomparables = NA)
  added <- setdiff(names(other), c(keys, ".row", ".period"))
  d[added] <- other[found, added, drop = FALSE]
  if (how == "inner") d <- d[!is.na(found), , drop = FALSE]
  if (how == "full") {
    unmatched <- setdiff(seq_len(nrow(other)), found)
    d[nrow(d) + seq_along(unmatched), c(keys, added)] <- other[unmatched, c(keys, added)]
    d$.row <- seq_len(nrow(d))
  }
  d
}

# One row for each group, with the columns `kept` and the summaries that f gives.
aggregated <- function(d, by, kept, f) {
  groups <- split(d, group_of(d[by]))
  d <- do.call(rbind, lapply(groups, function(d) data.frame(c(d[1, kept, drop = FALSE], f(d)))))
  d$.row <- seq_len(nrow(d))
  d
}

# Takes the rows and the columns of a result that the report saved. Other columns stay as R made them.
with_saved <- function(d, saved) {
  d <- d[match(saved$.row, d$.row), , drop = FALSE]
  d[names(saved)] <- saved
  d
}

# The residuals or the fitted values of earlier models, on the rows of d.
from_models <- function(d, models, part) {
  values <- do.call(rbind, unname(models))
  values[[part]][match(d$.row, values$.row)]
}

# A factor whose levels start with these. The first is the reference.
categories <- function(x, levels, labels = levels) {
  if (is.numeric(x)) {
    x <- as_text(x)
    force(labels)
    levels <- as_text(levels)
  }
  others <- setdiff(x[!is.na(x)], levels)
  factor(x, c(levels, others), c(labels, sprintf("other_%d", seq_along(others))))
}

# A model's rows: those to keep that have a value in every column that is not optional.
complete_rows <- function(rows, keep = TRUE, optional = NULL) {
  droplevels(rows[keep %in% TRUE & complete.cases(rows[setdiff(names(rows), optional)]), , drop = FALSE])
}

# The sandwich with Bartlett's weights, for scores that are up to `lags` periods apart in the same unit.
bartlett <- function(fit, scores, lags, period, unit = 1) {
  meat <- crossprod(scores)
  for (k in seq_len(lags)) {
    earlier <- lagged(seq_along(period), k, period, unit)
    both <- !is.na(earlier)
    cross <- crossprod(scores[both, , drop = FALSE], scores[earlier[both], , drop = FALSE])
    meat <- meat + (1 - k / (lags + 1)) * (cross + t(cross))
  }
  bread <- sandwich::bread(fit) / nrow(sandwich::estfun(fit))
  bread %*% meat %*% bread
}

check_rows <- function(d, reported) {
  if (nrow(d) != reported) {
    stop("R disagrees with the report on the data: ", nrow(d), " rows in R, ", reported, " in the report.", call. = FALSE)
  }
}

# Stops unless R's n, estimates and standard errors are the report's. `report` has a row for each term.
# An estimate may differ by `tolerance` times its size or its error, and an error by that share of itself.
check <- function(model, n, estimates, covariance, report_n, report, tolerance) {
  if (is.null(report)) report <- matrix(0, 0, 2, dimnames = list(character(), NULL))  # a model with no coefficients
  key <- function(names) vapply(strsplit(as.character(names), ":", fixed = TRUE), function(x) paste(sort(x), collapse = ":"), "")
  by_term <- function(values) unname(values[match(key(rownames(report)), key(names(estimates)))])
  differences <- function(what, r, reported, scale) {
    are_zero <- pmax(abs(r), abs(reported)) <= 1e-13 * max(abs(reported), 0, na.rm = TRUE)
    is_close <- are_zero | abs(r - reported) <= tolerance * scale
    wrong <- !is.na(reported) & !(is_close %in% TRUE)
    sprintf("the %s of %s is %.10g in R and %.10g in the report", what, rownames(report), r, reported)[wrong]
  }
  errors <- if (ncol(report) == 2) report[, 2] else NA
  faults <- c(
    if (!isTRUE(n == report_n)) sprintf("n is %s in R and %s in the report", n, report_n),
    differences("estimate", by_term(estimates), report[, 1], pmax(abs(report[, 1]), errors, na.rm = TRUE)),
    if (ncol(report) == 2) differences("standard error", by_term(sqrt(diag(as.matrix(covariance)))), errors, errors)
  )
  if (length(faults)) {
    stop("R disagrees with the report on the model ", encodeString(model), ":", paste0("\n  ", faults), call. = FALSE)
  }
  agreed <- if (ncol(report) == 2) "n, estimates and standard errors" else "n and estimates only"
  cat("Agrees: ", encodeString(model), " (", agreed, ")\n", sep = "")
}

# Clustered in two ways, with one small-sample factor, from the smaller number of clusters.
two_way_clustered <- function(fit, first, second) {
  size <- dim(sandwich::estfun(fit))
  fewest <- min(length(unique(first)), length(unique(second)))
  plain <- sandwich::vcovCL(fit, data.frame(first, second), type = "HC0", cadjust = FALSE, fix = TRUE)
  plain * fewest / (fewest - 1) * (size[1] - 1) / (size[1] - size[2])
}

# A package's estimates with the observed information, from numerical derivatives of each row's log-likelihood.
likelihood <- function(estimates, by_row) {
  # In these coordinates the log-likelihood curves alike in every direction, so one size of step suits all.
  axes <- solve(qr.R(qr(numDeriv::jacobian(by_row, estimates), tol = 0)))
  moved <- function(step) by_row(estimates + drop(axes %*% step))
  steps <- list(eps = 0.05)
  hessian <- numDeriv::hessian(function(step) sum(moved(step)), 0 * estimates, method.args = steps)
  scores <- numDeriv::jacobian(moved, 0 * estimates, method.args = steps) %*% solve(axes)
  registerS3method("vcov", "likelihood", function(object, ...) object$vcov)
  registerS3method("estfun", "likelihood", function(x, ...) x$scores, asNamespace("sandwich"))
  registerS3method("bread", "likelihood", function(x, ...) nrow(sandwich::estfun(x)) * x$vcov, asNamespace("sandwich"))
  structure(list(coefficients = estimates, vcov = axes %*% solve(-hessian, t(axes)), scores = scores), class = "likelihood")
}
