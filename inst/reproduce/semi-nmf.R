# Figures 4.5 to 4.7 of Chouh's thesis: the error of semi-NMF on the ionosphere data, from three
# starts, with the default fit and the SVD bound beside them. vignette("semi-nmf") shows the
# results.
#
#   Rscript inst/reproduce/semi-nmf.R [repeats]    # from the top of the checkout; needs mlbench
library(nonneg)

repeats <- as.integer(c(commandArgs(trailingOnly = TRUE), 20)[1])
ranks <- c(5, 10, 20)
shown <- c(1, 2, 3, 5, 7, 10, 20, 30, 50, 70, 100, 200, 300, 500, 700, 1000)
options(nonneg.threads = 1)

data("Ionosphere", package = "mlbench")
x <- t(sapply(Ionosphere[1:34], function(column) as.numeric(as.character(column))))

# The thesis's method has no penalty, so its objective is the squared error.
error_curves <- function(rank, start) {
  vapply(seq_len(repeats), function(seed) {
    set.seed(seed)
    budget <- fit_control(tol = 0, max_iter = max(shown))
    fit <- snmf(x, rank, solver = "mu", ridge = 0, init = start, control = budget)
    sqrt(fit$trace$objective[shown] / sum(x^2))
  }, shown)
}

curves <- NULL
for (rank in ranks) {
  for (start in c("random", "kmeans", "genetic")) {
    errors <- signif(error_curves(rank, start), 5)
    curves <- rbind(curves, data.frame(
      rank, start, repeats,
      iteration = shown, median = apply(errors, 1, median),
      lowest = apply(errors, 1, min), highest = apply(errors, 1, max)
    ))
  }
}

calls <- list(
  "default" = list(),
  "ridge = 0" = list(ridge = 0),
  "ridge = 0, init = \"svd\"" = list(ridge = 0, init = "svd")
)
ours <- NULL
for (rank in ranks) {
  for (call in names(calls)) {
    runs <- vapply(seq_len(repeats), function(seed) {
      set.seed(seed)
      fit <- do.call(snmf, c(list(x, rank), calls[[call]]))
      c(
        bound = fit$svd_error, error = fit$relative_error, iterations = fit$iterations,
        cancellation = norm(fit$h, "F") / norm(fitted(fit), "F")
      )
    }, numeric(4))
    ours <- rbind(ours, data.frame(rank, call, repeats, t(signif(apply(runs, 1, median), 5))))
  }
}

write.csv(curves, "inst/reproduce/results/semi-nmf-starts.csv", row.names = FALSE)
write.csv(ours, "inst/reproduce/results/semi-nmf-default.csv", row.names = FALSE)
