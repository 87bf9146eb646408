# The peers of run_peers.py, read from their own sources. Prints the seconds of the correction.
# Run: Rscript run_peers.R METHOD IN.csv OUT.csv PMP_FOLDER SERRF_FOLDER
# IN.csv has type (QC or other), batch, order, and then a column of raw amounts a feature.
args <- commandArgs(TRUE)
data.table::setDTthreads(1)
run <- data.table::fread(args[2], data.table = FALSE)
x <- t(as.matrix(run[, -(1:3)])) * 1 # features x injections
pool <- run$type == "QC"

qcrsc <- function() {
  pmp <- new.env() # a plain matrix stands in for Bioconductor's SummarizedExperiment
  pmp$check_input_data <- pmp$assay <- pmp$return_original_data_structure <- function(df, ...) df
  pmp$metadata <- pmp$return_function_args <- function(...) list()
  pmp$`assay<-` <- function(df, value) value
  pmp$`metadata<-` <- function(df, value) df
  for (file in c("sbc_main.R", "sbc_methods.R")) source(file.path(args[4], file), local = pmp)
  suppressMessages(pmp$QCRSC(x, run$order, run$batch, run$type))
}

# Span 0.75, flat beyond the outer pools. Under six pools their median; with none, the batch's.
qc_loess <- function(robust = FALSE) t(apply(log(x), 1, function(y) {
  seen <- pool & !is.na(y)
  level <- median(y[seen])
  others <- median(y[!pool & run$batch %in% run$batch[seen]], na.rm = TRUE)
  for (rows in split(seq_along(y), run$batch)) {
    at <- run$order[rows[seen[rows]]]
    known <- y[rows[seen[rows]]]
    trend <- if (length(at) >= 6) {
      if (robust) approx(lowess(at, known, f = 0.75), xout = run$order[rows], rule = 2)$y
      else predict(loess(known ~ at, span = 0.75), pmin(pmax(run$order[rows], min(at)), max(at)))
    } else if (length(at)) median(known) else median(y[rows], na.rm = TRUE) - others + level
    y[rows] <- y[rows] - trend + level
  }
  exp(y)
}))
robust_loess <- function() qc_loess(TRUE) # local lines that discount failed pools

# SERRF is a function inside a Shiny app, so only its definition is evaluated.
definition <- function(code, name) {
  if (is.call(code) && identical(code[[1]], quote(`=`)) && identical(code[[2]], name)) return(code)
  for (part in Filter(is.call, as.list(code))) {
    if (!is.null(found <- definition(part, name))) return(found)
  }
}

serrf <- function(target = !pool) {
  out <- x * NA
  if (any(tapply(pool, run$batch, sum) < 6)) return(out) # the app refuses such a run
  library(ranger)
  options(ranger.num.threads = 1)
  ranger <- function(...) ranger::ranger(..., num.threads = 1)
  withProgress <- function(expr, ...) expr
  incProgress <- function(...) NULL
  eval(definition(parse(file.path(args[5], "app.R")), quote(serrfR)))
  e <- t(apply(x, 1, function(y) replace(y, is.na(y), min(y, na.rm = TRUE) / 2))) # as the app does
  rows <- c(which(pool), which(target))
  kinds <- ifelse(pool[rows], "qc", "sample")
  fit <- serrfR(e[, pool], e[, target], 10, factor(run$batch[rows]), run$order[rows], kinds, FALSE)
  out[, rows] <- cbind(fit$normed_train, fit$normed_target)
  out
}

# As the app validates itself: the held-out pools are corrected apart from the study samples.
serrf_apart <- function() serrf(run$type == "held")

set.seed(1)
seconds <- system.time(out <- suppressWarnings(get(args[1])()))[["elapsed"]]
data.table::fwrite(as.data.frame(t(out)), args[3], na = "NA")
cat("", seconds, "\n")
