test_that("a simulated matrix has the noise, gaps and outliers asked for", {
  withr::local_seed(1)
  data <- simulate_matrix(c(120, 100), 4, noise = 0.2)
  expect_close(data$signal, data$w %*% data$h, 1e-12)
  expect_equal(relative_gap(data$x, data$signal), 0.2)

  counts <- simulate_matrix(c(120, 100), 4, noise = 0.2, family = "poisson")
  expect_identical(counts$x, round(counts$x))
  expect_close(relative_gap(counts$x, counts$signal), 0.2, 0.05)

  spoilt <- simulate_matrix(c(120, 100), 4, 0.3, noise = 0, basis = "signed", outliers = 0.1)
  expect_close(c(mean(is.na(spoilt$x)), mean(spoilt$outliers)), c(0.3, 0.07), 0.05)
  expect_identical(which(spoilt$x != spoilt$signal), which(spoilt$outliers))
  expect_true(min(spoilt$w) < 0 && min(spoilt$h) >= 0)
})
