test_that("an exact matrix with 30% missing is filled", {
  withr::local_seed(1)
  for (basis in c("nonnegative", "signed")) {
    data <- simulate_matrix(c(70, 50), 4, missing = 0.3, noise = 0, basis = basis)
    model <- if (basis == "signed") snmf else nmf
    expect_close(impute(model(data$x, 4), data$x), data$signal, 0.005, basis)
    plain <- model(data$x, 4, ridge = 0, control = fit_control(tol = 1e-9))
    expect_close(impute(plain, data$x), data$signal, 1e-6, basis)
  }
})

test_that("the default ridge keeps filled values bounded at too high a rank", {
  withr::local_seed(1)
  data <- simulate_matrix(c(40, 30), 2, missing = 0.7, noise = 0.3)
  for (model in list(nmf, snmf)) {
    expect_lt(max(abs(fitted(model(data$x, 6)))), 5 * max(data$x, na.rm = TRUE))
  }
})

test_that("ratings are fitted as entries, however large their matrix", {
  withr::local_seed(1)
  size <- 50000
  ratings <- data.frame(user = rep(seq_len(size), 2), film = c(sample(size), sample(size)))
  ratings <- ratings[!duplicated(ratings$user + size * ratings$film), ]
  ratings$stars <- sample(5, nrow(ratings), replace = TRUE)
  x <- as_tensor(ratings, stars ~ film + user)
  fit <- nmf(x, 2, init = "random", control = exactly(2))
  expect_close(sum((ratings$stars - fitted(fit, at = ratings))^2), fit$loss_value, 1e-9)
  expect_close(sum(residuals(fit, x)$value^2), fit$loss_value, 1e-9)
})

test_that("a whole weight is a repeated sample", {
  x <- unname(planted_counts())
  weights <- 1 + (col(x) == 1)
  control <- fit_control(tol = 1e-12)
  for (loss in c("frobenius", "kl")) {
    repeated <- fitted(nmf(cbind(x, x[, 1]), 3, loss, control = control))[, seq_len(ncol(x))]
    expect_close(fitted(nmf(x, 3, loss, weights = weights, control = control)), repeated, 1e-5)
  }
})

test_that("sparse weights are dense weights", {
  x <- planted_counts()
  weights <- contract_inputs$weights(x)$weights
  expected <- nmf(x, 3, weights = weights)
  expect_close(fitted(nmf(as_sparse(x), 3, weights = as_sparse(weights))), fitted(expected), 1e-3)
  expect_close(predict(expected, x, as_sparse(weights)), coef(expected), 1e-8)
})

x <- with_gaps(planted_counts())
fit <- nmf(x, 3)
filled <- ifelse(is.na(x), fit$w %*% fit$h, x)

test_that("impute() fills only the gaps, and keeps the form of its input", {
  expect_equal(impute(fit, x), filled)
  expect_equal(impute(fit, as.data.frame(x)), as.data.frame(filled))
  expect_equal(impute(fit, as.table(x)), as.table(filled))
  expect_equal(Matrix::drop0(impute(fit, as_sparse(x))), as_sparse(filled))
  expect_equal(impute(fit, as_entries(x)), filled)
  expect_equal(impute(fit, x[21:1, 18:1]), filled[21:1, 18:1])
  skip_if_not_installed("slam")
  expect_equal(as.matrix(impute(fit, slam::as.simple_triplet_matrix(x))), filled)
})

test_that("fitted() gives cells by index or by label", {
  expected <- (fit$w %*% fit$h)[cbind(c(2, 9), c(5, 1))]
  expect_equal(fitted(fit, at = cbind(c(2, 9), c(5, 1))), expected)
  expect_equal(fitted(fit, data.frame(sample = c("s5", "s1"), feature = c("f2", "f9"))), expected)
  expect_identical(fitted(fit, at = matrix(0, 0, 2)), numeric())
})

test_that("residuals() are the data less the fit", {
  expect_equal(residuals(fit, x), x - fit$w %*% fit$h)
  expect_equal(residuals(fit, as_sparse(x)), x - fit$w %*% fit$h)
})
