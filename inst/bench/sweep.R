# Every export and method, on shapes that nothing was tuned on, beside what the job needs. From the
# top of the checkout:
#   Rscript inst/bench/sweep.R [pattern] [size]
# A `size`, such as 10, also times each call on so many times the data.
source("inst/bench/harness.R")
library(nonneg)
options(nonneg.threads = threads, width = 130)
grDevices::png(tempfile())
set.seed(1)

brief <- fit_control(tol = 0, max_iter = 10)

quickest <- function(call) {
  runs <- list(timed(call()))
  while (length(runs) < 3 && runs[[1]]$seconds < 0.3) runs <- c(runs, list(timed(call())))
  runs[[which.min(vapply(runs, `[[`, 0, "seconds"))]]
}

# This machine's rates: that of our own dense iteration, and of one read from memory.
probe <- matrix(stats::runif(2048 * 1536), 2048)
trace <- nmf(probe, 48, init = "random", control = fit_control(0, 40))$trace
operations_a_second <- 4 * length(probe) * 48 / stats::median(diff(trace$seconds))
probe <- numeric(2e7) + 1
bytes_a_second <- 8 * length(probe) / quickest(function() anyNA(probe))$seconds

# A fit reads its data twice in an iteration, and any other call once. An iteration takes 4
# operations for each stored number and component; twice that with the fitted values; and rank + 3
# times 2 where each item has a Gram matrix of its own.
needed_seconds <- function(x, result) {
  moved <- as.numeric(utils::object.size(x) + utils::object.size(result))
  if (!inherits(result, "nonneg_fit")) return(moved / bytes_a_second)
  rank <- max(result$settings$rank)
  values <- if (isS4(x)) x@x else if (inherits(x, "nonneg_entries")) x$value else unlist(x)
  family <- c(result$settings$loss$family, "squares")[1]
  own_grams <- family == "lp" || anyNA(values) || inherits(x, "nonneg_entries")
  each <- if (family == "beta") 8 else if (own_grams) 2 * (rank + 3) else 4
  operations <- rank * (each * sum(!is.na(values)) + 8 * rank * sum(dim(x)))
  result$iterations * length(result$starts) *
    max(operations / operations_a_second, moved / bytes_a_second)
}

dense <- function(rows, columns, ...) simulate_matrix(c(rows, columns), 8, ...)$x
positive <- function(rows, columns) abs(dense(rows, columns)) + 0.01
cube <- function(sizes, missing) simulate_tensor(sizes, 5, missing = missing)$x
scattered <- function(rows, columns, count) {
  draw <- function(size) sample(size, count, replace = TRUE, prob = 1 / (100 + seq_len(size)))
  Matrix::sparseMatrix(draw(rows), draw(columns), x = 1, dims = c(rows, columns))
}

# `x` holds about `size` million numbers, and `fit` is a fit of it.
group <- function(x, ..., fit = NULL) {
  list(x = substitute(x), fit = substitute(fit), calls = eval(substitute(alist(...))))
}

groups <- list(
  tall = group(
    positive(1e4 * size, 100),
    nmf(x, 1), nmf(x, 10), snmf(x, 10), nmf(x, 10, "kl"), nmf(x, 10, "is"), nmf(x, 10, "l1"),
    convex_nmf(x, 10), orthogonal_nmf(x, 10), tri_nmf(x, 10), compare_features(x, 10)
  ),
  wide = group(
    positive(100, 1e4 * size),
    nmf(x, 1), nmf(x, 10), snmf(x, 10), snmf(x, 10, init = "svd"), nmf(x, 10, init = "kmeans"),
    nmf(x, 10, init = "ica"), nmf(x, 10, init = "genetic"), convex_nmf(x, 10),
    orthogonal_nmf(x, 10), tri_nmf(x, 10), stability(x, 8), select_rank(x, 7:9)
  ),
  square = group(
    positive(1000, 1000 * size),
    nmf(x, 200), snmf(x, 200), nmf(x, 10, solver = "mu"), nmf(x, 10, solver = "pg"),
    nmf(x, 10, solver = "anls"), nmf(x, 10, "l1", solver = "ogm"), nmf(x, 10, loss_beta(1.5)),
    snmf(x, 10, loss_lp(0.5)), nmf(x, 10, weights = x), nmf(x, 10, penalty = elastic_net(0.01)),
    nmf(x, 10, fixed = list(w = x[, 1:5])), nmf(x, 10, starts = 4), predict(fit, x),
    fit = nmf(x, 10, "l1", control = brief)
  ),
  frame = group(as.data.frame(positive(1e4 * size, 100)), nmf(x, 10)),
  integers = group(matrix(stats::rpois(1e6 * size, 3), 500), nmf(x, 10), plsi(x, 10)),
  bits = group(positive(500, 2000 * size) > 1, binary_nmf(x, 10)),
  sparse = group(
    scattered(5000, 1e4 * size, 1e6 * size),
    nmf(x, 1), nmf(x, 10), nmf(x, 200), snmf(x, 10), nmf(x, 10, "kl"), convex_nmf(x, 10),
    orthogonal_nmf(x, 10), tri_nmf(x, 10), predict(fit, x), summary(fit, x), coef(fit, "share"),
    clusters(fit), clusters(fit, method = "kmeans"), top_features(fit), match_components(fit, fit),
    generics::tidy(fit, "scores"), generics::augment(fit), plot(fit, "basis"),
    plot(fit, "scores"), plot(fit, "residuals", x),
    fit = nmf(x, 10, control = brief)
  ),
  counts = group(
    scattered(5000, 1e4 * size, 1e6 * size), predict(fit, x), perplexity(fit, x),
    fit = plsi(x, 10, control = brief)
  ),
  triplets = group(
    methods::as(scattered(5000, 1e4 * size, 1e6 * size), "TsparseMatrix"), nmf(x, 10)
  ),
  empty = group(
    scattered(1e5, 5e4 * size, 1e5 * size), nmf(x, 10), snmf(x, 10), nmf(x, 10, "kl")
  ),
  graph = group(
    Matrix::forceSymmetric(scattered(2e4 * size, 2e4 * size, 1e6 * size)), symmetric_nmf(x, 10)
  ),
  gappy = group(
    abs(dense(1000, 1000 * size, missing = 0.2)),
    nmf(x, 10), snmf(x, 10), nmf(x, 10, "kl"), nmf(x, 50), predict(fit, x), fitted(fit),
    residuals(fit, x), impute(fit, x),
    fit = nmf(x, 10, control = brief)
  ),
  holes = group(dense(1000, 1000 * size, missing = 0.97), nmf(x, 5)),
  ratings = group(
    as_tensor(Matrix::summary(scattered(5000, 1e4 * size, 1e6 * size)), x ~ i + j), nmf(x, 10)
  ),
  exact = group(dense(1e4 * size, 100, noise = 0), semi_rank(x), wedderburn(x), nonneg_rank(x)),
  cube = group(
    cube(c(100, 100, 100 * size), 0.3),
    ntf_masked(x, 1), ntf_masked(x, 5), ntf_masked(x, 30), ntf_masked(x, 5, init = "svd"),
    ntf_masked(x, 5, smooth = smooth_penalty(1:2, 0.1)), ntf_masked(x, 5, solver = "wopt"),
    ntf_masked(x, 5, smooth = tv_constraint(c(0.01, 0.01, Inf)), solver = "admm"),
    max_complexity(!is.na(x), 1), predict(fit, x, mode = 3), impute(fit, x), summary(fit, x),
    plot(fit),
    fit = ntf_masked(x, 5, control = brief)
  ),
  hollow = group(cube(c(100, 100, 100 * size), 0.97), ntf_masked(x, 5)),
  four_way = group(cube(c(30, 30, 30, 37 * size), 0.3), ntf_masked(x, 5)),
  long = group(as.data.frame.table(cube(c(100, 100, 100 * size), 0.3)), as_tensor(x, Freq ~ .))
)

time_group <- function(name, size) {
  group <- groups[[name]]
  labels <- paste0(name, ": ", vapply(group$calls, deparse1, ""))
  chosen <- grep(pattern, labels)
  if (length(chosen) == 0) return(NULL)
  x <- eval(group$x)
  fit <- eval(group$fit)
  do.call(rbind, lapply(chosen, function(i) {
    call <- group$calls[[i]]
    if ("init" %in% names(formals(eval(call[[1]])))) call$control <- brief
    run <- quickest(function() suppressWarnings(eval(call, list(x = x, fit = fit))))
    needed <- needed_seconds(x, run$value)
    data.frame(call = labels[i], ms = 1000 * run$seconds, times_needed = run$seconds / needed)
  }))
}

arguments <- commandArgs(trailingOnly = TRUE)
pattern <- c(arguments, ".")[1]
for (name in names(groups)) {
  rows <- time_group(name, 1)
  if (is.null(rows)) next
  if (length(arguments) > 1) rows$growth <- time_group(name, as.numeric(arguments[2]))$ms / rows$ms
  figures <- lapply(rows[-1], formatC, format = "f", digits = 1, width = 8)
  writeLines(do.call(paste, c(list(format(rows$call, width = 84)), figures)))
}
