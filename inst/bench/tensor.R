# ntf_masked() beside multiway and tensorly. From the top of the checkout:
#   Rscript inst/bench/tensor.R [speed | gaps] [workload ...]
# `speed` is the time to equal quality, and `gaps` the error on hidden entries.
source("inst/bench/harness.R")

# The harness sees a tensor as a matrix, with the first mode in its rows.
unfolded <- function(factors, seconds) {
  row <- function(r) c(factors[[2]][, r] %o% factors[[3]][, r])
  list(w = factors[[1]], h = t(sapply(seq_len(ncol(factors[[1]])), row)), seconds = seconds)
}

own_tensor <- function(work, iterations, seed) {
  set.seed(seed)
  control <- if (!is.null(iterations)) nonneg::fit_control(tol = 0, max_iter = iterations)
  run <- timed(suppressWarnings(nonneg::ntf_masked(work$tensor, work$rank, control = control)))
  work$unfolded(c(list(stats::coef(run$value, mode = 1)), run$value$factors[-1]), run$seconds)
}

# Its default is the best of 10 starts.
multiway <- function(work) {
  function(work, iterations, seed) {
    set.seed(seed)
    tuned <- if (!is.null(iterations)) list(nstart = 1, maxit = iterations, ctol = 0)
    common <- list(work$tensor, work$rank, const = rep("nonneg", 3), verbose = FALSE)
    run <- timed(do.call(multiway::parafac, c(common, tuned)))
    work$unfolded(run$value[c("A", "B", "C")], run$seconds)
  }
}

tensorly <- function(work) {
  sizes <- dim(work$tensor)
  python <- python_peer(work$script, list(x = as.vector(work$tensor)), c(work$rank, sizes))
  function(work, iterations, seed) {
    seconds <- python$run(iterations, seed)
    stacked <- python$read("factors", sum(sizes), work$rank)
    work$unfolded(split.data.frame(stacked, rep(1:3, sizes)), seconds)
  }
}

peers <- list(multiway = multiway, tensorly = tensorly)

uniform <- function() nonneg::simulate_tensor(rank = 6, noise = 0.1, shape = "uniform")$x

# Each gives the cells to hide.
cells <- function(share) function(x) stats::runif(length(x)) < share
fibres <- function(share) function(x) rep(stats::runif(nrow(x) * ncol(x)) < share, dim(x)[3])

workloads <- list(
  uniform = list(x = uniform, rank = 6, hide = cells(0.7)),
  complete = list(x = uniform, rank = 6, hide = cells(0)),
  dorrit = list(x = function() real_data("dorrit")$x, rank = 4, hide = fibres(0.2)),
  parking = list(x = function() real_data("birmingham_parking")$x, rank = 5, hide = fibres(0.2)),
  electricity = list(x = function() real_data("electricity_uci35")$x, rank = 5, hide = fibres(0.2))
)

draw_work <- function(name, seed) {
  set.seed(seed)
  workload <- workloads[[name]]
  whole <- workload$x()
  # multiway does best at this scale: it fills gaps with N(0, 1) at first, and stalls on
  # large values.
  whole <- 10 * whole / sqrt(mean(whole^2, na.rm = TRUE))
  tensor <- replace(whole, workload$hide(whole), NA)
  list(
    name = name, tensor = tensor, x = matrix(tensor, nrow(tensor)), rank = workload$rank,
    hidden = matrix(replace(whole, !is.na(tensor), NA), nrow(tensor)), loss = "frobenius",
    cap = 5, long = 1000, unfolded = unfolded, script = normalizePath("inst/bench/tensorly_cp.py")
  )
}

speed <- function(name) compare(draw_work(name, 1), peers, own_tensor)

# The relative error on the hidden entries, over five masks. A peer gets 300 iterations from a
# random start: multiway's default stops early, and tensorly's SVD start diverges on these masks.
gaps <- function(name) {
  errors <- vapply(1:5, FUN.VALUE = numeric(1 + length(peers)), function(seed) {
    work <- draw_work(name, seed)
    fits <- lapply(peers, with_peer, work, function(there) there(quote(fit(work, 300, 1))))
    fits <- c(list(nonneg = own_tensor(work, NULL, 1)), fits)
    vapply(fits, function(fit) quality(work$hidden, fit$w, fit$h, work$loss), 0)
  })
  cat(sprintf("\n%s: error on hidden entries\n", name))
  print(apply(errors, 1, stats::quantile, c(0.5, 0, 1)), digits = 4)
}

chosen <- commandArgs(trailingOnly = TRUE)
names <- intersect(chosen, names(workloads))
if (length(names) == 0) names <- names(workloads)
if (!"gaps" %in% chosen) for (name in names) speed(name)
if (!"speed" %in% chosen) for (name in setdiff(names, "complete")) gaps(name)
