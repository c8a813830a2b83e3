x <- planted_counts()

test_that("least-squares scores are the best over every set of components", {
  withr::local_seed(1)
  fit <- snmf(x - 40, 3, ridge = 0, fixed = list(w = matrix(rnorm(21 * 3, mean = 1), 21)))
  new <- matrix(rnorm(21 * 6), 21)
  subsets <- lapply(1:7, function(bits) which(bitwAnd(bits, c(1, 2, 4)) > 0))
  brute_force <- function(sample) {
    candidates <- cbind(0, vapply(subsets, FUN.VALUE = numeric(3), function(used) {
      replace(numeric(3), used, pmax(qr.solve(fit$w[, used], sample), 0))
    }))
    candidates[, which.min(colSums((sample - fit$w %*% candidates)^2))]
  }
  expect_close(predict(fit, new), apply(new, 2, brute_force), 1e-9)
})

test_that("a missing feature is left out of the solve", {
  fit <- nmf(x, 3)
  scores <- c(3, 1, 2)
  expect_close(predict(fit, replace(c(fit$w %*% scores), 1:5, NA)), scores, 1e-9)
})

test_that("new data may be a vector, or a data frame with labels", {
  fit <- nmf(iris[1:4], 2)
  expected <- coef(fit)[c(1, 99), ]
  expect_close(predict(fit, iris[c(1, 99), 5:1]), expected, 1e-9)
  expect_close(predict(fit, unlist(iris[99, 4:1])), expected[2, ], 1e-9)
})

test_that("under KL, features that the basis never saw are ignored and counted", {
  unseen <- x * (row(x) > 2)
  fit <- nmf(unseen, 3, "kl")
  scores <- predict(fit, rbind(x, new = 1))
  expect_identical(attr(scores, "unseen"), 3L)
  expect_close(scores, coef(fit), 1e-6)
  expect_null(attr(predict(fit, unseen), "unseen"))
})

test_that("shares sum to 1, whatever the scale of a fixed component", {
  shares <- function(scale) coef(nmf(x, 3, fixed = list(w = scale * x[, 1])), "share")
  expect_close(colSums(shares(1)), rep(1, ncol(x)), 1e-12)
  expect_close(shares(1000), shares(1), 1e-6)
})

test_that("new samples may be of any size beside the fitted ones", {
  for (loss in c("frobenius", "kl")) {
    fit <- nmf(x, 3, loss)
    for (unit in c(1e-30, 1e30)) expect_close(predict(fit, unit * x) / unit, coef(fit), 1e-5, loss)
  }
})

test_that("a feature that was never observed does not change the penalty on a fixed component", {
  gappy <- replace(x, row(x) <= 5, NA)
  arguments <- list(gappy, 3, fixed = list(w = x[, 1]), penalty = elastic_net(0.1, 0.1))
  expect_warning(fit <- do.call(nmf, arguments), class = "nonneg_unidentified")
  expect_close(predict(fit, gappy), coef(fit), 1e-9)
})
