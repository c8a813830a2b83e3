# One step too short to move anything shows the start itself.
start_of <- function(model, x, rank, init, ...) {
  withr::local_seed(1)
  model(
    x, rank,
    init = init, solver = pg_solver("fixed", 1, 1e-12), ridge = 0, ...,
    control = fit_control(tol = 0, max_iter = 1)
  )
}

test_that("every start leads to the best fit, whatever the data's form", {
  withr::local_seed(1)
  x <- planted_counts()
  forms <- list(x, as_sparse(x), with_gaps(x))
  starts <- list("kmeans", kmeans_init("features", "direction"), "nndsvd", "ica", "genetic")
  for (form in forms) {
    for (model in list(nmf, snmf, function(...) nmf(..., loss = "kl", solver = "mu"))) {
      found <- vapply(starts, function(init) model(form, 3, init = init)$objective, 0)
      expect_close(found, rep(model(form, 3)$objective, length(starts)), 0.01)
    }
  }
})

test_that("every start takes degenerate data", {
  withr::local_seed(1)
  for (init in list(kmeans_init("features", "direction"), "ica", "genetic")) {
    for (x in list(matrix(0, 4, 5), matrix(1, 4, 5), matrix(1:3), t(1:3), diag(3))) {
      fit <- snmf(x, min(dim(x)), init = init, control = fit_control(tol = 0, max_iter = 50))
      expect_lt(fit$relative_error, 0.01)
    }
  }
})

test_that("k-means clusters the samples or the features, by distance or direction", {
  x <- cbind(c(1, 0), c(10, 0), c(0, 1), c(0, 10.5))
  groups <- function(values) match(max.col(values), unique(max.col(values)))
  expect_equal(groups(t(start_of(snmf, x, 2, "kmeans")$h)), c(1, 1, 1, 2))
  by_direction <- function(of) kmeans_init(of, by = "direction", offset = 0)
  expect_equal(groups(t(start_of(snmf, x, 2, by_direction("samples"))$h)), c(1, 1, 2, 2))
  expect_equal(groups(start_of(snmf, t(x), 2, by_direction("features"))$w), c(1, 1, 2, 2))
})

test_that("the ICA start separates independent sources", {
  withr::local_seed(1)
  sources <- matrix(stats::rexp(3 * 2000)^2, 3)
  x <- matrix(stats::rnorm(30), 10) %*% sources
  start <- start_of(snmf, x, 3, "ica")
  expect_gt(min(apply(stats::cor(t(start$h), t(sources)), 2, max)), 0.99)
})

test_that("each genetic operator brings the scores nearer their exact solution", {
  # At rank 1 the exact scores for a positive basis vector are proportional to these sizes.
  sizes <- seq(1, 5, length.out = 40)
  x <- outer(1:8, sizes)
  error <- function(...) start_of(nmf, x, 1, genetic_init(population = 10, ...))$relative_error
  expect_lt(error(generations = 300, mutation_rate = 0.5), error(generations = 0) / 20)

  # At a higher rank, crossover alone finds what selection cannot.
  x <- diag(8)[, rep(1:8, 5)]
  error <- function(...) start_of(snmf, x, 8, genetic_init(mutation_rate = 0, ...))$relative_error
  for (selection in c("roulette", "ranking")) {
    for (crossover in c("one_point", "multi_point", "uniform")) {
      expect_lt(error(selection = selection, crossover = crossover), error(crossover_rate = 0))
    }
  }
})

test_that("genes stay within their bounds", {
  scores <- start_of(nmf, planted_counts(), 3, genetic_init(bounds = c(0.2, 0.3)))$h
  expect_lte(max(apply(scores, 1, max) / apply(scores, 1, min)), 1.5 + 1e-9)
})

test_that("starts repeat at any number of threads, and no two runs are the same", {
  x <- planted_counts(120, 100)
  for (init in c("kmeans", "ica", "genetic")) {
    fits <- lapply(1:2, function(threads) {
      withr::local_seed(1)
      control <- fit_control(tol = 0, max_iter = 2, threads = threads)
      lapply(c(1, 3), function(starts) {
        timeless(snmf(x, 5, init = init, starts = starts, control = control))
      })
    })
    expect_identical(fits[[1]], fits[[2]])
    expect_length(unique(fits[[1]][[2]]$starts), 3)
  }
})

test_that("bad settings are refused by name", {
  expect_refusal(kmeans_init(of = "rows"), "`of` must")
  expect_refusal(genetic_init(population = 1), "`population` must be at least 2")
  expect_refusal(genetic_init(bounds = c(1, 0)), "`bounds` must rise")
  expect_refusal(genetic_init(bounds = c(-1, 1)), "`bounds` must be at least 0")
  expect_refusal(genetic_init(crossover = "blend"), "`crossover` must")
  expect_refusal(nmf(volcano, 2, init = "svd"), "`init` must")
})
