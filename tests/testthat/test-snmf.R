ionosphere <- function() {
  skip_if_not_installed("mlbench")
  radar <- get(utils::data("Ionosphere", package = "mlbench", envir = environment()))
  t(vapply(radar[1:34], function(column) as.numeric(as.character(column)), numeric(351)))
}

test_that("the default fit of Ionosphere is near the SVD bound, and well conditioned", {
  x <- ionosphere()
  withr::local_seed(1)
  for (rank in c(3, 5, 10, 20)) {
    fit <- snmf(x, rank)
    expect_close(fit$svd_error, svd_error(x, rank), 1e-6)
    expect_true(fit$svd_exact)
    expect_lt(fit$relative_error / fit$svd_error, 1.015)
    expect_lt(kappa(fit$w, exact = TRUE), 15)
    expect_close(fit$settings$ridge, 0.01 * fit$svd_error, 1e-6)
  }
})

test_that("Gillis and Kumar's start reaches the bound where a fit can", {
  x <- ionosphere()
  for (rank in c(10, 20)) {
    fit <- snmf(x, rank, ridge = 0, init = "svd")
    expect_close(fit$relative_error, svd_error(x, rank), 1e-6)
    expect_output(print(fit), "at the SVD bound")
  }
})

test_that("an exact factorization with a signed basis is found to 1e-8", {
  withr::local_seed(1)
  x <- simulate_matrix(c(40, 60), 4, noise = 0, basis = "signed")$x
  expect_close(fitted(snmf(x, 4, ridge = 0, control = fit_control(tol = 1e-10))), x, 1e-8)
})

test_that("the default ridge bounds factors whose best fit does not exist", {
  x <- rbind(c(1, 0, -1, 0), c(0, 1, 0, -1))
  withr::local_seed(1)
  fit <- snmf(x, 2)
  expect_lt(fit$relative_error, 0.51)
  expect_lte(sum(fit$h^2), sum(x^2) / fit$settings$ridge)
})

test_that("the SVD bound is given only for plain least squares", {
  x <- planted_counts()
  expect_close(snmf(as_sparse(x), 2)$svd_error, svd_error(x, 2), 1e-6)
  for (fit in list(snmf(x, 2, "l1"), snmf(with_gaps(x), 2), snmf(x, 2, weights = row(x)))) {
    expect_identical(fit$svd_error, NA_real_)
  }
})
