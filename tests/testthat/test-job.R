x <- planted_counts()

test_that("a given start is used as it is, whole or in part", {
  best <- nmf(x, 3, control = fit_control(tol = 1e-12))
  for (start in list(best[c("w", "h")], best["w"], best["h"])) {
    expect_close(fitted(nmf(x, 3, init = start, control = exactly(1))), fitted(best), 1e-5)
  }
  shuffled <- list(w = best$w[rev(rownames(x)), ])
  expect_close(fitted(nmf(x, 3, init = shuffled, control = exactly(1))), fitted(best), 1e-5)
})

test_that("a fit that goes on is the one that was never stopped", {
  withr::local_seed(1)
  start <- list(w = matrix(runif(63), 21), h = matrix(runif(54), 3))
  first <- nmf(x, 3, "kl", solver = "mu", init = start, control = exactly(4))
  whole <- nmf(x, 3, "kl", solver = "mu", init = start, control = exactly(10))
  expect_close(fitted(nmf(x, 3, init = first, control = exactly(6))), fitted(whole), 1e-12)
})

test_that("a fit goes on with its own problem, unless the call gives another", {
  known <- list(h = rbind(flat = rep(1, nrow(x))))
  first <- nmf(
    t(x), 3, "l1",
    samples = "rows", ridge = 0.01, penalty = elastic_net(0.01), fixed = known, control = exactly(3)
  )
  second <- nmf(t(x), 3, init = first)
  kept <- c("loss", "samples", "ridge", "penalty", "fixed", "l1_scale")
  expect_equal(second$settings[kept], first$settings[kept])
  expect_identical(second$h["flat", ], first$h["flat", ])
  expect_lt(second$objective, first$objective)

  other <- nmf(t(x), 3, "kl", init = first, penalty = NULL)
  expect_identical(other$settings$loss$name, "kl")
  expect_null(other$settings$penalty)
})

test_that("the first run is the single fit, the others differ, and the best is returned", {
  for (model in list(nmf, snmf)) {
    one <- withr::with_seed(1, model(volcano, 6, control = exactly(3)))
    many <- withr::with_seed(1, model(volcano, 6, starts = 5, control = exactly(3)))
    expect_close(many$starts[1], one$objective, 1e-9)
    expect_identical(anyDuplicated(many$starts), 0L)
    expect_close(sum((volcano - fitted(many))^2), many$loss_value, 1e-9)
    expect_identical(many$objective, min(many$starts))
  }
})

test_that("the seed decides a random start", {
  fit <- function(seed) withr::with_seed(seed, nmf(x, 3, init = "random", control = exactly(1)))$w
  expect_identical(fit(1), fit(1))
  expect_gt(relative_gap(fit(1), fit(2)), 0.01)
})

test_that("all-fixed components give each sample's own solution", {
  withr::local_seed(1)
  data <- simulate_matrix(c(30, 8), 3, noise = 0)
  known <- scale_columns(data$w, c(1e-3, 1, 50))
  for (loss in c("frobenius", "kl", "l1")) {
    fit <- nmf(data$x, 3, loss, fixed = list(w = known))
    expect_identical(unname(fit$w), known)
    expect_close(fit$h, data$h / c(1e-3, 1, 50), 1e-4, loss)
  }
})

test_that("one sample can be refitted on many known components", {
  withr::local_seed(1)
  data <- simulate_matrix(c(30, 8), 4, noise = 0)
  fit <- nmf(data$x[, 2, drop = FALSE], 4, "kl", fixed = list(w = data$w))
  expect_close(fit$h, data$h[, 2], 1e-4)
})

test_that("a new component is found beside known ones", {
  withr::local_seed(1)
  data <- simulate_matrix(c(60, 50), 3, noise = 0.1, family = "poisson")
  for (loss in c("frobenius", "kl", "l1")) {
    fit <- nmf(data$x, 3, loss, fixed = list(w = data$w[, -2]))
    expect_gt(sum(unit_columns(fit$w)[, 3] * data$w[, 2]), 0.99, label = loss)
  }
})

test_that("work that cannot fit in memory is refused with its size", {
  size <- 3e6
  huge <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(size, 1e5))
  expect_refusal(nmf(huge, 1e5), "This fit needs [0-9.]+ TB of memory")
  fit <- nmf(x, 1)
  fit$w <- matrix(1, size, 1)
  fit$h <- t(fit$w)
  expect_refusal(fitted(fit), "3,000,000 x 3,000,000 values needs 72 TB")
})

test_that("long work shows a progress bar, if one is wanted", {
  skip_on_cran()
  messages <- function() {
    Sys.setenv(CLI_TICK_TIME = 20)
    options(cli.progress_show_after = 0)
    lapply(c(TRUE, FALSE), function(progress) {
      control <- nonneg::fit_control(0, 1e9, max_time = 0.4, progress = progress)
      utils::capture.output(fit <- nonneg::nmf(diag(9), 3, control = control), type = "message")
    })
  }
  shown <- in_new_process(without_environment(messages))
  expect_match(shown[[1]], "Fitting.*%", all = FALSE)
  expect_length(shown[[2]], 0)
})

test_that("known components may outnumber the samples, with a new one beside them", {
  withr::local_seed(1)
  data <- simulate_matrix(c(30, 8), 5, noise = 0)
  for (model in list(nmf, snmf)) {
    fit <- model(data$x[, 1:2], 6, fixed = list(w = data$w), ridge = 0)
    expect_close(fitted(fit), data$x[, 1:2], 1e-4)
  }
  expect_refusal(nmf(data$x[, 1:2], 8, fixed = list(w = data$w)), "`rank` must be at most 7")
})
