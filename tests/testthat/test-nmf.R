tight <- fit_control(tol = 1e-10)

test_that("an exact, well-separated factorization is found to 1e-8", {
  withr::local_seed(1)
  for (dim in list(c(40, 30), c(400, 250))) {
    data <- simulate_matrix(dim, 4, noise = 0)
    for (x in list(data$x, as_sparse(data$x))) {
      fit <- nmf(x, 4, control = tight)
      expect_true(fit$converged)
      expect_close(fitted(fit), data$x, 1e-8)
      expect_close(fit$w, data$w, 1e-6)
    }
  }
})

test_that("every loss finds planted components", {
  withr::local_seed(1)
  data <- simulate_matrix(c(60, 50), 3, noise = 0.1, family = "poisson")
  for (loss in list("frobenius", "kl", loss_beta(0.5), loss_beta(1.5), "l1", loss_lp(0.5))) {
    expect_gt(min(match_components(nmf(data$x, 3, loss), data$w)$similarity), 0.995)
  }
  spectra <- (data$signal + 0.1) * rgamma(length(data$x), 100, 100)
  expect_gt(min(match_components(nmf(spectra, 3, "is"), data$w)$similarity), 0.995)
})

test_that("nearly parallel components do not stall a fit short of the SVD bound", {
  withr::local_seed(1)
  x <- simulate_matrix(c(120, 90), 4, sparsity = 0)$x
  cases <- list(list(volcano, 10), list(x + 100 * sd(x), 5), list(x + 1000 * sd(x), 5))
  for (case in cases) {
    for (model in list(nmf, snmf)) {
      fit <- model(case[[1]], case[[2]])
      expect_true(fit$converged)
      expect_lt(fit$relative_error / svd_error(case[[1]], case[[2]]), 1.001)
    }
  }
})

test_that("a dead component is revived", {
  x <- planted_counts()
  best <- nmf(x, 3)
  start <- list(w = best$w, h = best$h)
  start$w[, 3] <- start$h[3, ] <- 0
  for (loss in c("frobenius", "l1", "kl")) {
    expect_close(nmf(x, 3, loss, init = start)$objective, nmf(x, 3, loss)$objective, 0.02, loss)
  }
})

test_that("an Lp loss sees through outliers", {
  withr::local_seed(1)
  for (basis in c("nonnegative", "signed")) {
    data <- simulate_matrix(c(70, 60), 3, noise = 0.01, outliers = 0.05, basis = basis)
    model <- if (basis == "signed") snmf else nmf
    expect_gt(relative_gap(fitted(model(data$x, 3)), data$signal), 0.3)
    expect_close(fitted(model(data$x, 3, "l1")), data$signal, 0.02, basis)
  }
})

test_that("a sparse matrix too large to be dense is fitted", {
  withr::local_seed(1)
  size <- 60000
  x <- Matrix::sparseMatrix(sample(size), sample(size), x = rpois(size, 2) + 1)
  for (loss in c("frobenius", "kl")) {
    fit <- nmf(x, 2, loss, init = "random", control = exactly(2))
    at <- stored_index(x)
    y <- fitted(fit, at)
    expected <- if (loss == "kl") {
      sum(x@x * log(x@x / y) - x@x) + sum(colSums(fit$w) * rowSums(fit$h))
    } else {
      sum(x@x^2 - 2 * x@x * y) + sum(crossprod(fit$w) * tcrossprod(fit$h))
    }
    expect_close(fit$objective, expected, 1e-9, loss)
  }
})

test_that("a high beta charges for a fitted value of 0", {
  x <- planted_counts()
  known <- list(w = x[, 1])
  for (beta in c(2.5, 4)) {
    fit <- nmf(x, 1, loss_beta(beta), fixed = known)
    expect_close(fit$loss_value, naive_loss(x, fitted(fit), loss_beta(beta)), 1e-9)
  }
})

test_that("exact counts at a surplus rank converge under KL, close to the data", {
  poses <- as.matrix(expand.grid(1:4, 5:8, 9:12, 13:16))
  x <- diag(17)[rep(1:17, c(9, rep(3, 16))), ] %*% rbind(1, apply(poses, 1, tabulate, 16))
  for (rank in 18:21) {
    fit <- nmf(x, rank, "kl")
    expect_true(fit$converged)
    expect_lt(fit$relative_error, 1e-3)
  }
})
