# Writes the files beside it. Needs haven, zoo, xts, bit64 and data.table.
frame <- data.frame(
  size = factor(c("large", NA, "small"), c("small", "medium", "large")),
  wage = c(1.5, NA, NaN), count = c(1L, NA, 3L), id = 1:3, yes = c(TRUE, NA, FALSE),
  place = c("\u5317\u4eac", NA, iconv("Z\u00fcrich", "UTF-8", "latin1")),
  day = as.Date(c("2020-01-31", NA, "1959-12-31")),
  moment = as.POSIXct(c("2020-01-01 00:30", NA, "2020-07-01 12:00"), tz = "Asia/Shanghai"),
  long = bit64::as.integer64(c("9007199254740993", NA, "-1")),
  row.names = c("a", "b", "c")
)
attr(frame$wage, "label") <- "Hourly wage"
frame$scaled <- scale(1:3)
frame$nested <- list(1, 2:3, "x")
frame$school <- haven::labelled(c(12, -8, 0), c(None = 0, "Not applicable" = -8))
frame$income <- haven::labelled_spss(c(10, 999, -3), na_values = 999, na_range = c(-9, -1))
saveRDS(frame, "frame.rds")
saveRDS(frame, "frame_version_2.rds", version = 2, compress = "xz")

quarterly <- ts(cbind(gdp = c(1, 2, 3), cpi = c(4, 5, 6)), start = c(1990, 4), frequency = 4)
monthly <- ts(c(1, 2, 3), start = c(1949, 11), frequency = 12)
yearly <- ts(c(1, 2, 3), start = 1871)
weekly <- ts(c(1, 2, 3), start = c(2000, 52), frequency = 52)
days <- as.Date("2020-01-02") + c(0, 1, 4)
irregular <- zoo::zoo(c(1, 2, 3), days)
by_quarter <- zoo::zoo(c(1, 2, 3), zoo::as.yearqtr(1990.75 + 0:2 / 4))
prices <- xts::xts(cbind(close = c(1, 2, 3)), days)
fast <- data.table::data.table(x = c(2, 1), day = data.table::as.IDate(days[1:2]))
waves <- list(first = data.frame(x = 1:2), second = data.frame(x = 3:4))
save(quarterly, monthly, yearly, weekly, irregular, by_quarter, prices, fast, waves, file = "several.RData")

data <- data.frame(wage = c(3.1, 3.24))
desc <- data.frame(variable = "wage", label = "average hourly earnings", stringsAsFactors = TRUE)
self <- function(x) x + 1
save(data, desc, self, file = "described.RData", compress = "bzip2")

x <- c(1, 2); y <- c(3, 4); n <- 2
save(x, y, n, file = "vectors.rda")
saveRDS(function(x) x, "function.rds")
places <- c("\u5317\u4eac\u5e02", "\u4e0a\u6d77\u5e02", "\u5e7f\u4e1c\u7701")
saveRDS(data.frame(place = sapply(iconv(places, "UTF-8", "GBK", toRaw = TRUE), rawToChar)), "gbk.rds", version = 2)
