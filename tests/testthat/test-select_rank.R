set.seed(1)
parts <- planted_parts(noise = 0.05)
x <- pmax(parts$x, 0)
counts <- matrix(as.double(rpois(length(x), 2 * parts$signal)), nrow(x))
sparse <- function(x) general_matrix(Matrix::Matrix(x, sparse = TRUE), "x")
seeded <- function(...) {
  set.seed(2)
  select_rank(...)
}

test_that("a planted rank is found under each loss, with gaps and weights", {
  expect_equal(seeded(x, 1:8)$rank, 3)
  expect_equal(seeded(x, 2:4, loss = "l1")$rank, 3)
  expect_equal(seeded(x - 0.3 * parts$signal[40:1, ], 2:5, model = snmf)$rank, 3)
  expect_equal(seeded(replace(x, sample(2400, 500), NA), 2:5)$rank, 3)
  expect_equal(seeded(parts$signal, 2:6)$rank, 3)
  for (by in c("cells", "counts")) expect_equal(seeded(counts, 1:5, plsi, by = by)$rank, 3)
  wild <- sample(2400, 200)
  weights <- replace(1 + 0 * x, wild, 0)
  expect_equal(seeded(replace(x, wild, 1e3), 2:5, weights = weights)$rank, 3)
})

held_cells <- function(holdout) holdout$pairs[holdout$groups[[1]], holdout$groups[[2]]]

test_that("holding out a pattern of cells is the same as making them NA", {
  control <- fit_control(tol = 0, max_iter = 4)
  large <- simulate_matrix(c(330, 310), 3, noise = 1, family = "poisson")
  init <- list(w = large$w + 0.1, h = large$h + 0.1)
  gappy <- replace(large$x, 1:3 * 50, NA)
  for (case in list(as.data.frame(large$x), sparse(large$x), sparse(gappy))) {
    for (loss in c("frobenius", "kl", "l1")) {
      jobs <- nmf(case, deferred(3), loss, init = init, control = control)
      holdout <- draw_holdout(jobs[[1]]$data, 0.2)
      training <- without_held(jobs[[1]]$data, NULL, holdout, 1L)
      expect_identical(training$x, jobs[[1]]$data$x)
      found <- run_jobs(moved_to(jobs, training), resolve_control(control))[[1]]
      holed <- replace(as.matrix(case), held_cells(holdout), NA)
      expected <- nmf(holed, 3, loss, found$settings$samples, init = init, control = control)
      expect_equal(fitted(found), fitted(expected), tolerance = 1e-4)
      expect_equal(found$trace$objective, expected$trace$objective, tolerance = 1e-4)
    }
  }
  expect_equal(seeded(sparse(large$x), 2:4, loss = "kl", by = "cells")$rank, 3)
})

test_that("the models that need complete data find a planted rank, and it is stable", {
  set.seed(5)
  blocks <- diag(3)[rep(1:3, 20), rep(1:3, 20)]
  noisy <- blocks + matrix(runif(3600, 0, 0.2), 60)
  cases <- list(
    list(noisy - 0.3, model = convex_nmf), list(noisy, model = orthogonal_nmf),
    list(sparse(noisy), model = tri_nmf), list(noisy + t(noisy), model = symmetric_nmf),
    list(abs(blocks - (runif(3600) < 0.03)), model = binary_nmf)
  )
  for (case in cases) {
    expect_equal(do.call(seeded, c(case, list(ranks = 2:5)))$rank, 3)
    expect_gt(mean(do.call(stability, c(case, rank = 3, runs = 6))$components$stability), 0.8)
  }
})

test_that("the error is the mean loss in the cells held out", {
  weights <- matrix(runif(length(x), 1, 5), nrow(x))
  for (given in list(NULL, weights)) {
    recipe <- new_recipe(nmf, list(weights = given))
    jobs <- recipe_jobs(recipe, x, 2)
    held <- held_cells(withr::with_seed(3, draw_holdout(jobs[[1]]$data, 0.1)))
    trial <- withr::with_seed(3, hold_out_cells(jobs, recipe, 0.1))
    fits <- run_jobs(trial$jobs, recipe$control)
    squares <- residuals(fits[[1]], x)[held]^2
    expect_equal(mean(held), 0.1, tolerance = 0.1)
    expect_equal(trial$judge(fits), weighted.mean(squares, (given %||% (1 + 0 * x))[held]))
  }
})

test_that("the form and the units of the data do not matter", {
  expected <- seeded(x, 1:4)
  for (other in list(sparse(x), as.data.frame(t(x)))) {
    expect_equal(seeded(other, 1:4)$errors, expected$errors, tolerance = 1e-2)
  }
  long <- data.frame(i = c(row(x)), j = c(col(x)), value = c(x))
  expect_equal(seeded(as_tensor(long, value ~ i + j), 1:4)$table, expected$table, tolerance = 1e-2)
  for (unit in c(1e-100, 1e100)) {
    expect_equal(seeded(unit * x, 1:4)$table$se / unit^2, expected$table$se, tolerance = 1e-2)
  }
  thinned <- seeded(sparse(counts), 1:4, loss = "kl", by = "counts")
  expect_equal(thinned, seeded(counts, 1:4, loss = "kl", by = "counts"), tolerance = 1e-3)
  expect_identical(seeded(x, 1:4, control = fit_control(threads = 1)), expected)
})

test_that("a vast sparse matrix stays sparse", {
  vast <- abs(Matrix::rsparsematrix(1e5, 1e5, nnz = 2e4))
  brief <- fit_control(tol = 0, max_iter = 2)
  for (loss in c("frobenius", "kl")) {
    choice <- select_rank(vast, 1, loss = loss, repeats = 1, control = brief) |>
      suppressWarnings("nonneg_edge")
    expect_lt(choice$table$error, 1e-3)
  }
})

test_that("a tensor's rank is found by cells and by fibres", {
  set.seed(4)
  cube <- simulate_tensor(c(site = 10, day = 12, hour = 14), 2, missing = 0.2, noise = 0.05)$x
  expect_equal(seeded(cube, 1:4)$rank, 2)
  expect_equal(seeded(cube, 1:4, ntf_masked, fibres = "hour")$rank, 2)
  input <- tensor_input(replace(cube, is.na(cube), 1))
  training <- hold_out_tensor(input, 1, new_recipe(ntf_masked, list()), 0.1, 3L)$jobs[[1]]$x
  expect_equal(c(table(rowSums(is.na(training), dims = 2))), c(`0` = 108, `14` = 12))
})

test_that("the rule takes the smallest rank within a standard error", {
  choice <- seeded(x, c(5, 1:4), repeats = 4)
  excess <- choice$errors["4", ] - choice$errors["3", ]
  expect_equal(choice$table$se[4], sd(excess) / 2)
  expect_equal(choice$table$error, unname(rowMeans(choice$errors)))
  expect_equal(seeded(x, 2:4, repeats = 1)$table$se, rep(NA_real_, 3))
  expect_output(print(choice), "rank for nmf\\(\\): 3.*10% of the cells, 4 repeats")
  expect_drawn(plot(choice), c("Suggested rank: 3", "Rank"))
})

test_that("it warns at an edge of the range, and of fits cut short", {
  expect_warning(seeded(x, 1:2), "largest", class = "nonneg_edge")
  expect_warning(seeded(x, 3:5), "smallest", class = "nonneg_edge")
  expect_no_warning(seeded(outer(1:20, 1:30), 1:3))
  brief <- fit_control(max_iter = 3)
  expect_warning(seeded(x, 2:5, control = brief), "12 fits", class = "nonneg_unconverged") |>
    suppressWarnings("nonneg_edge")
})

test_that("bad arguments are refused", {
  refused <- function(call, text) expect_error(call, text, class = "nonneg_error")
  refused(select_rank(x), "`ranks` is required")
  refused(select_rank(x, c(2, 2.5)), "whole number")
  refused(select_rank(x, 39:41), "at most 40")
  refused(select_rank(x, 1:2, model = svd), "fitting function")
  refused(select_rank(x, 1:2, los = "kl"), "no argument \"los\"")
  refused(select_rank(x, 1:2, nmf, "kl"), "must be named")
  refused(select_rank(x, 1:2, by = "counts"), "whole counts")
  refused(select_rank(x, 1:2, fibres = 1), "ntf_masked")
  refused(select_rank(matrix(1), 1), "too few")
})
