# How often ntf_masked()'s default call is right, and what it costs on large problems. From the top
# of the checkout:
#   Rscript inst/bench/tensor-accuracy.R [recovery | bounded | amino | large]
source("inst/bench/harness.R")
library(nonneg)

# measure(data, fit) on so many fresh tensors of the paper's kind.
on_simulations <- function(runs, rank, missing, measure) {
  replicate(runs, {
    data <- simulate_tensor(c(50, 50, 50), rank, missing)
    measure(data, ntf_masked(data$x, rank))
  })
}

recovery <- function() {
  found <- function(data, fit) all(match_components(fit, data)$similarity >= 0.99^3)
  cells <- expand.grid(missing = c(0.25, 0.5, 0.7, 0.9, 0.95), rank = c(3, 6))
  cells$percent <- mapply(cells$rank, cells$missing, FUN = function(rank, missing) {
    100 * mean(on_simulations(200, rank, missing, found))
  })
  stats::xtabs(percent ~ rank + missing, cells)
}

# The largest fitted value over the largest true one, with 99% missing.
bounded <- function() {
  peak <- function(data, fit) max(fitted(fit), na.rm = TRUE) / max(data$signal)
  vapply(c(`rank 3` = 3, `rank 6` = 6), FUN.VALUE = numeric(2), function(rank) {
    stats::quantile(on_simulations(200, rank, 0.99, peak), c(0.5, 1))
  })
}

# The worst of 20 runs: the least correlation with a concentration, and the error on hidden entries.
amino <- function() {
  data <- real_data("amino")
  one_run <- function(share) {
    hidden <- stats::runif(length(data$x)) < share
    fit <- ntf_masked(replace(data$x, hidden, NA), 3)
    c(
      correlation = min(apply(stats::cor(coef(fit), data$concentrations), 2, max)),
      error = sqrt(sum((fitted(fit) - data$x)[hidden]^2) / sum(data$x[hidden]^2))
    )
  }
  vapply(c(complete = 0, half_hidden = 0.5), FUN.VALUE = numeric(2), function(share) {
    runs <- replicate(20, one_run(share))
    c(correlation = min(runs["correlation", ]), error = max(runs["error", ]))
  })
}

measured_fit <- function(x, rank, threads) {
  control <- nonneg::fit_control(threads = threads)
  seconds <- system.time(fit <- nonneg::ntf_masked(x, rank, control = control))[["elapsed"]]
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  list(fit = fit, seconds = seconds, megabytes = as.numeric(gsub("\\D", "", peak)) / 1024)
}

# In a process that holds nothing else, so that its peak memory is that of the fit and its data.
fit_alone <- function(x, rank) {
  worker <- parallel::makePSOCKcluster(1, master = "127.0.0.1")
  on.exit(parallel::stopCluster(worker))
  parallel::clusterCall(worker, measured_fit, x, rank, threads)[[1]]
}

planted_entries <- function(factors, count) {
  sizes <- vapply(factors, nrow, 0)
  table <- as.data.frame(arrayInd(sample(prod(sizes), count), sizes))
  term <- function(r) Reduce(`*`, Map(function(factor, level) factor[level, r], factors, table))
  signal <- Reduce(function(sum, r) sum + term(r), seq_len(ncol(factors[[1]])), 0)
  as_tensor(cbind(table, value = signal + stats::rnorm(count, sd = 0.1)), value ~ .)
}

large <- function() {
  factors <- lapply(c(1e4, 1e3, 1e3), function(size) matrix(stats::rgamma(10 * size, 0.5), size))
  run <- fit_alone(planted_entries(factors, 5e6), 10)
  complexity_seconds <- vapply(c(0.001, 0.5, 0.999), FUN.VALUE = 0, function(share) {
    mask <- array(stats::runif(200^3) < share, c(200, 200, 200))
    timed(max_complexity(mask, rho = 1))$seconds
  })
  c(
    unlist(run[-1]), similarity = min(match_components(run$fit, factors)$similarity),
    complexity_seconds = max(complexity_seconds)
  )
}

checks <- list(recovery = recovery, bounded = bounded, amino = amino, large = large)
chosen <- commandArgs(trailingOnly = TRUE)
for (name in if (length(chosen) > 0) chosen else names(checks)) {
  set.seed(1)
  cat("\n", name, "\n", sep = "")
  print(checks[[name]](), digits = 4)
}
