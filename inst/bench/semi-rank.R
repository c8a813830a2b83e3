# Times semi_rank() on 200 x 20,000 matrices of rank 50 and on their transposes, against base R's
# svd() alone and against svd() with a feasibility test by lpSolve. The peers give only the verdict;
# semi_rank() also builds the factors, measures their error and verifies its certificate.
#
#   Rscript inst/bench/semi-rank.R [runs of each peer]

library(nonneg)
options(nonneg.threads = 2)
peer_runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 3)[1])

median_time <- function(runs, call) {
  seconds <- numeric(runs)
  for (run in seq_len(runs)) seconds[run] <- system.time(value <- call())[["elapsed"]]
  list(seconds = stats::median(seconds), value = value)
}

# Looks for convex weights that combine the columns to zero, in the coordinates of the SVD. With an
# equation for each dimension, this form is far smaller than one with an inequality for each column.
semi_rank_by_lp <- function(decomposition, dim) {
  rank <- sum(decomposition$d > max(dim) * .Machine$double.eps * decomposition$d[1])
  equations <- rbind(t(decomposition$v[, seq_len(rank)]), 1)
  solved <- lpSolve::lp("min", numeric(dim[2]), equations, rep("=", rank + 1), c(numeric(rank), 1))
  rank + (solved$status == 0)
}

compare <- function(x, scores) {
  ours <- median_time(5, function() semi_rank(x))
  by_svd <- median_time(peer_runs, function() svd(x))
  by_lp <- median_time(peer_runs, function() semi_rank_by_lp(by_svd$value, dim(x)))
  data.frame(
    size = paste(dim(x), collapse = " x "), scores,
    semi_rank = ours$value$semi_rank, by_lp = by_lp$value,
    seconds = ours$seconds, svd = by_svd$seconds, svd_lp = by_svd$seconds + by_lp$seconds
  )
}

set.seed(1)
basis <- matrix(stats::rnorm(200 * 50), 200)
draws <- list(mixed = stats::rnorm, positive = stats::runif)
timings <- do.call(rbind, lapply(names(draws), function(scores) {
  x <- basis %*% matrix(draws[[scores]](50 * 20000), 50)
  rbind(compare(x, scores), compare(t(x), scores))
}))
timings$times_svd <- timings$svd / timings$seconds
timings$times_svd_lp <- timings$svd_lp / timings$seconds
print(timings, digits = 3, row.names = FALSE)
