# The bounds, once the witness has been checked.
checked_bounds <- function(x, ...) {
  result <- nonneg_rank(x, ...)
  stopifnot(
    result$w >= 0, result$h >= 0, ncol(result$w) == result$upper,
    worst_column_error(result, x) < 1e-9, result$exact == (result$lower == result$upper)
  )
  c(result$lower, result$upper)
}

# The least number of rectangles that cover the ones, by trying every set of maximal rectangles.
cover_number <- function(x) {
  row_sets <- expand.grid(rep(list(c(FALSE, TRUE)), nrow(x)))
  rectangles <- apply(row_sets, 1, function(rows) {
    columns <- colSums(x[rows, , drop = FALSE] == 0) == 0
    outer(rowSums(x[, columns, drop = FALSE] == 0) == 0, columns)[x > 0]
  })
  rectangles <- unique(rectangles, MARGIN = 2)
  covers <- function(chosen) all(rowSums(rectangles[, chosen, drop = FALSE]) > 0)
  Position(function(size) any(utils::combn(ncol(rectangles), size, covers)), seq_len(nrow(x)))
}

test_that("the square's slack matrix has ranks 3, 3 and exactly 4", {
  expect_identical(semi_rank(square_slack)[c("rank", "semi_rank")], list(rank = 3L, semi_rank = 3L))
  expect_identical(checked_bounds(square_slack), c(4L, 4L))
})

test_that("squared distances have witnesses below their order", {
  for (seed in 1:3) {
    expect_identical(withr::with_seed(seed, checked_bounds(squared_distances(6))), 4:5)
  }
  expect_identical(withr::with_seed(1, checked_bounds(squared_distances(8))), 5:6)
})

test_that("the search repeats under set.seed(), at any thread count", {
  run <- function(threads) {
    withr::local_options(nonneg.threads = threads)
    withr::with_seed(1, nonneg_rank(squared_distances(6)))
  }
  expect_identical(run(1), run(2))
  expect_identical(run(1)$witness, "search")
  expect_identical(checked_bounds(squared_distances(6), starts = 0), c(4L, 6L))
})

test_that("the lower bound is the greater of the rank and the cover number", {
  withr::local_seed(2)
  # Slack matrices of polygons have rank 3, so their zeros decide.
  slack <- function(sides) {
    steps <- outer(seq_len(sides), seq_len(sides), "-") %% sides
    (steps > 1) * (cos(pi / sides) - cos((2 * steps - 1) * pi / sides))
  }
  for (x in c(lapply(4:6, slack), lapply(4:6, squared_distances))) {
    expect_equal(checked_bounds(x, starts = 0)[1], cover_number(x))
  }
  # Order n needs the least k with choose(k, k %/% 2) >= n (de Caen, Gregory and Pullman).
  expect_identical(checked_bounds(squared_distances(40), starts = 0)[1], 8L)
})

test_that("a planted factorization is never ruled out", {
  withr::local_seed(3)
  sparse <- function(count) stats::rbinom(count, 1, 0.45) * sample(3, count, replace = TRUE)
  bounds <- replicate(150, checked_bounds(plant_rank(7, 8, 4, sparse), starts = 0))
  expect_lte(max(bounds[1, ]), 4)
  expect_true(all(bounds[1, ] <= bounds[2, ]))
})

test_that("rank 2 or less is always exact, however thin the cone or wild the scales", {
  withr::local_seed(4)
  for (rank in 1:2) {
    for (offset in c(0, 1e6)) {
      x <- plant_rank(20, 300, rank, function(count) offset^0.5 + stats::runif(count))
      x <- t(spread_scales(t(spread_scales(x, 100)), 100))
      expect_identical(checked_bounds(x, starts = 0), c(rank, rank))
    }
  }
})

test_that("separable matrices are exact, by columns or by rows", {
  withr::local_seed(5)
  w <- matrix(stats::runif(40 * 12), 40)
  x <- w %*% cbind(matrix(stats::runif(12 * 200), 12), diag(12))
  for (form in list(x, t(x))) {
    expect_identical(checked_bounds(form, starts = 0), c(12L, 12L))
    expect_identical(nonneg_rank(form)$witness, "separable")
  }
  # More extreme columns than the rank.
  mixing <- function() cbind(matrix(stats::runif(4 * 10), 4), diag(4))
  expect_identical(checked_bounds(t(mixing()) %*% square_slack %*% mixing(), starts = 0), c(4L, 4L))
})

test_that("rank reduction settles matrices that are not separable", {
  withr::local_seed(6)
  sparse <- function(count) stats::rbinom(count, 1, 0.6) * stats::runif(count)
  matrices <- replicate(100, plant_rank(7, 7, 4, sparse), simplify = FALSE)
  reduced <- Filter(function(x) nonneg_rank(x, starts = 0)$witness == "reduction", matrices)
  expect_gt(length(reduced), 5)
  for (x in reduced) expect_identical(checked_bounds(x, starts = 0), rep(qr(x)$rank, 2))
})

test_that("the search recovers a dense planted factorization", {
  withr::local_seed(7)
  expect_identical(checked_bounds(plant_rank(30, 40, 5, stats::runif)), c(5L, 5L))
})

test_that("blocks add up, whatever the order and with empty lines", {
  withr::local_seed(8)
  x <- as.matrix(Matrix::bdiag(square_slack, matrix(0, 2, 1), matrix(1, 3, 5), square_slack))
  expect_identical(checked_bounds(x[sample(nrow(x)), sample(ncol(x))]), c(9L, 9L))
})

test_that("a faint row is reproduced in its own units", {
  units <- c(1, 1e-200, 1, 1)
  result <- nonneg_rank(units * square_slack)
  expect_equal(result$w %*% result$h / units, square_slack)
})

test_that("print() says exact only where the bounds meet", {
  expect_snapshot({
    nonneg_rank(square_slack)
    nonneg_rank(squared_distances(6), starts = 0)
    nonneg_rank(matrix(1, 3, 3))
  })
})

test_that("negative entries point to semi_rank()", {
  expect_error(nonneg_rank(rbind(c(1, -2))), "is -2.*semi_rank", class = "nonneg_error")
  expect_error(nonneg_rank(diag(2), starts = 1.5), "whole number", class = "nonneg_error")
})
