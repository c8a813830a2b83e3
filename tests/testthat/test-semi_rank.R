methods <- c("active_set", "fourier_motzkin")

# Over a list of matrices: the ranks, and whether the factors and certificates hold.
solve_all <- function(matrices, method = "active_set") {
  results <- lapply(matrices, quiet_semi_rank, method = method)
  field <- function(name) unlist(lapply(results, `[[`, name))
  list(
    rank = field("rank"), semi_rank = field("semi_rank"), margin = field("margin"),
    fragile = field("fragile"),
    certified = mapply(holds_certificate, results, matrices),
    non_negative = vapply(results, function(result) all(result$h >= 0), NA),
    error = mapply(worst_column_error, results, matrices)
  )
}

for (method in methods) {
  test_that(paste(method, "agrees with exact arithmetic, at any column scale"), {
    withr::local_seed(1)
    oracles <- read_oracles()
    for (orders in c(0, 100)) {
      found <- solve_all(lapply(oracles$x, spread_scales, orders), method)
      expect_identical(found$rank, oracles$rank)
      expect_identical(found$semi_rank, oracles$semi_rank)
      expect_true(all(found$certified, found$non_negative))
      expect_lt(max(found$error), 1e-9)
    }
  })

  test_that(paste(method, "is right on both sides of the boundary, and on it"), {
    withr::local_seed(2)
    rank <- if (method == "active_set") 10L else 5L
    for (margin in c(1e-2, 1e-6, 1e-10, 0, -1e-10, -1e-6)) {
      planted <- replicate(10, plant_margin(margin, rank, cols = 3 * rank), simplify = FALSE)
      found <- solve_all(lapply(planted, spread_scales, 12), method)
      expect_identical(found$semi_rank, rep(rank + (margin <= 0), 10))
      expect_true(all(found$certified, found$non_negative))
      expect_equal(found$margin / abs(margin + 1e-300), rep(1 * (margin > 0), 10), tolerance = 1e-4)
      expect_identical(found$fragile, rep(abs(margin) < 1e-8, 10))
      expect_lt(max(found$error), 1e-12 / if (margin > 0) margin else 1)
    }
  })
}

test_that("the methods agree on real-valued matrices of either verdict", {
  withr::local_seed(3)
  matrices <- replicate(100, plant_rank(7, sample(5:14, 1), 5), simplify = FALSE)
  found <- lapply(methods, solve_all, matrices = matrices)
  expect_setequal(found[[1]]$semi_rank, 5:6)
  expect_identical(found[[2]]$semi_rank, found[[1]]$semi_rank)
  expect_true(all(found[[1]]$certified, found[[2]]$certified))
})

test_that("elimination stops at its budget and points to the default", {
  withr::local_seed(4)
  x <- plant_rank(10, 100, 10)
  expect_error(
    semi_rank(x, method = "fourier_motzkin"), "budget.*active_set",
    class = "nonneg_error"
  )
})

test_that("the ionosphere data gives 33 and 33, and 34 once centred", {
  skip_if_not_installed("mlbench")
  radar <- get(utils::data("Ionosphere", package = "mlbench", envir = environment()))
  x <- t(sapply(radar[1:34], function(column) as.numeric(as.character(column))))
  found <- solve_all(list(x, x - rowMeans(x)))
  expect_identical(found$rank, c(33L, 33L))
  expect_identical(found$semi_rank, c(33L, 34L))
  expect_equal(found$margin, c(0.0948, 0), tolerance = 1e-3)
  expect_true(all(found$certified))
})

test_that("ranks past one block of pivots are right, for any shape and thread count", {
  withr::local_seed(5)
  shapes <- list(c(90, 1500, 70), c(1500, 90, 70), c(100, 100, 100), c(40, 2000, 40))
  matrices <- lapply(shapes, function(shape) plant_rank(shape[1], shape[2], shape[3]))
  matrices[[5]] <- plant_rank(80, 2000, 40, stats::runif)[, rep(1:200, 10)]
  found <- solve_all(matrices)
  expect_identical(found$rank, c(70L, 70L, 100L, 40L, 40L))
  expect_identical(found$semi_rank, c(71L, 70L, 100L, 41L, 40L))
  expect_true(all(found$certified))
  expect_lt(max(found$error), 1e-11)
  with_threads <- function(threads) {
    withr::local_options(nonneg.threads = threads)
    semi_rank(matrices[[1]] + 1e-9 * sin(seq_along(matrices[[1]])^2), tol = 1e-6)
  }
  expect_identical(with_threads(1), with_threads(2))
})

test_that("`tol` counts the singular values of the unit columns", {
  withr::local_seed(6)
  x <- plant_rank(80, 80, 80) %*% (0.8^(1:80) * plant_rank(80, 120, 80))
  values <- svd(sweep(x, 2, safe_lengths(x), "/"))$d
  for (rank in c(1, 5, 33, 70)) {
    tol <- sqrt(values[rank] * values[rank + 1]) / values[1]
    result <- quiet_semi_rank(x, tol = tol)
    expect_equal(result$rank, rank)
    expect_lte(result$residual, values[rank + 1])
    expect_equal(result$residual, worst_column_error(result, x), tolerance = 1e-4)
    expect_true(holds_certificate(result, x, tolerance = result$residual))
  }
})

test_that("a rank that pivoting hides is found", {
  # Kahan's matrix has no small pivot, but one tiny singular value.
  order <- 90
  kahan <- sin(1.2)^(seq_len(order) - 1) * (diag(order) - cos(1.2) * upper.tri(diag(order)))
  expect_identical(quiet_semi_rank(kahan, tol = 1e-10)$rank, 89L)
})

test_that("measured data needs `tol`, and a column of noise needs `zero_tol`", {
  withr::local_seed(7)
  x <- plant_rank(6, 12, 3, stats::runif) + stats::rnorm(72, sd = 1e-7)
  expect_identical(quiet_semi_rank(x)$rank, 6L)
  for (method in methods) expect_identical(semi_rank(x, tol = 1e-4, method = method)$semi_rank, 3L)
  x <- cbind(x, stats::rnorm(6, sd = 1e-7))
  expect_identical(semi_rank(x, tol = 1e-4)$rank, 4L)
  result <- semi_rank(x, tol = 1e-4, zero_tol = 1e-4)
  expect_identical(result$rank, 3L)
  expect_identical(result$h[, 13], rep(0, 3))
})

test_that("a thin margin warns and offers accurate factors", {
  withr::local_seed(8)
  x <- plant_margin(1e-10)
  expect_warning(result <- semi_rank(x), "1e-10.*rank 11.*`stable`", class = "nonneg_fragile")
  expect_identical(dim(result$stable$h), c(11L, 60L))
  expect_gte(min(result$stable$h), 0)
  expect_lt(worst_column_error(result$stable, x), 1e-13)
  expect_warning(semi_rank(rbind(c(1, -1, 0), c(0, 0, 1))), "rank 2", class = "nonneg_fragile")
  expect_null(expect_silent(semi_rank(plant_margin(1e-3)))$stable)
  expect_silent(semi_rank(rbind(c(1, 0, -1), c(0, 1, -1))))
  noisy <- plant_margin(1e-5) + stats::rnorm(13 * 60, sd = 1e-4)
  expect_warning(semi_rank(noisy, tol = 1e-2), class = "nonneg_fragile")
})

test_that("a feature lost in rounding error is named", {
  x <- data.frame(large = c(1, -1, 2), tiny = 1e-20)
  expect_warning(semi_rank(x), "column \"tiny\"", class = "nonneg_warning")
})

test_that("samples in rows give the transposed answer, with names", {
  x <- as.matrix(mtcars)
  in_rows <- semi_rank(mtcars)
  in_columns <- semi_rank(t(x))
  expect_identical(in_rows$w, t(in_columns$h))
  expect_identical(in_rows$certificate, in_columns$certificate)
  expect_equal(in_rows$w %*% in_rows$h, x)
  expect_named(in_rows$certificate$alpha, colnames(x))
  expect_named(semi_rank(scale(x), samples = "rows")$certificate$weights, rownames(x))
})

test_that("units do not matter", {
  x <- rbind(c(2, -1, 1, 0), c(-1, 2, 1, 3))
  for (unit in 2^c(-1000, 1000)) {
    expect_identical(semi_rank(unit * x)$h, unit * semi_rank(x)$h)
  }
})

test_that("print() explains the result", {
  expect_snapshot({
    semi_rank(matrix(0, 2, 3))
    semi_rank(rbind(c(1, 0, 2)))
    semi_rank(data.frame(a = c(1, -1)))
  })
})

test_that("bad options are refused", {
  x <- diag(2)
  expect_error(semi_rank(x, tol = 1), "`tol` must be below 1", class = "nonneg_error")
  expect_error(semi_rank(x, zero_tol = -1), "`zero_tol`", class = "nonneg_error")
  expect_error(semi_rank(x, method = "simplex"), "`method`", class = "nonneg_error")
  expect_error(semi_rank(x, samples = "both"), "`samples`", class = "nonneg_error")
})
