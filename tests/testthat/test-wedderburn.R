test_that("ranks agree with exact arithmetic, at any column scale", {
  withr::local_seed(1)
  oracles <- read_oracles()
  matrices <- lapply(oracles$x, spread_scales, 100)
  results <- lapply(matrices, wedderburn)
  expect_identical(vapply(results, `[[`, 0L, "rank"), oracles$rank)
  expect_lt(max(mapply(worst_column_error, results, matrices)), 1e-13)
})

test_that("planted ranks are found despite rounding", {
  withr::local_seed(2)
  ranks <- replicate(100, wedderburn(plant_rank(12, 9, 5))$rank)
  expect_identical(ranks, rep(5L, 100))
  x <- plant_rank(150, 3000, 40)
  result <- wedderburn(x)
  expect_identical(result$rank, 40L)
  expect_lt(worst_column_error(result, x), 1e-12)
  expect_identical(apply(abs(result$w), 2, max), rep(1, 40))
})

test_that("entries that sum to zero, and tiny leading entries, do no harm", {
  expect_identical(wedderburn(diag(c(1, 1, -1)))$rank, 3L)
  x <- rbind(c(1e-20, 1), c(1, 1))
  result <- wedderburn(x)
  expect_identical(result$w %*% result$h, x)
})

test_that("`tol` is relative to the largest entry", {
  x <- 1e6 * diag(c(1e-3, 1, 1e-8))
  ranks <- vapply(list(NULL, 1e-6, 1e-2), function(tol) wedderburn(x, tol)$rank, 0L)
  expect_identical(ranks, 3:1)
})

test_that("print() gives the rank", {
  expect_output(print(wedderburn(square_slack)), "4 x 4 matrix has rank 3")
})
