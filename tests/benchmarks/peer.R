# Rscript peer.R FILE CODE: read FILE as `d`, run CODE, and print its value and the times.
arguments <- commandArgs(TRUE)
data.table::setDTthreads(2)
clocks <- function() c(as.numeric(Sys.time()), sum(proc.time()[1:2]))
timed <- function() {
  start <- clocks()
  d <<- data.table::fread(arguments[1], data.table = FALSE)
  value <- suppressWarnings(suppressMessages(eval(parse(text = arguments[2]), globalenv())))
  c(as.numeric(value), clocks() - start)
}
found <- timed()
first <- clocks()
# A long first run stands for a warm one.
warm <- if (found[3] < 5) timed() else found
cat(sprintf('\n{"value": %.12g, "finished": %.4f, "cpu": %.4f, "warm_seconds": %.4f, "warm_cpu": %.4f}\n',
            found[1], first[1], first[2], warm[2], warm[3]))
