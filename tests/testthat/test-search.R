test_that("a swarm reaches the best fit under every loss, and reports each particle", {
  withr::local_seed(1)
  x <- with_gaps(planted_counts())
  for (loss in c("frobenius", "kl", "l1")) {
    fit <- nmf(x, 3, loss, search = "swarm", init = "random")
    expect_length(fit$starts, 5)
    expect_true(fit$objective %in% fit$starts)
    expect_close(fit$objective, nmf(x, 3, loss)$objective, 0.01)
    expect_close(fit$loss_value, naive_loss(x, fitted(fit), fit$settings$loss), 1e-9)
    expect_gte(min(fit$w, fit$h), 0)
  }
})

test_that("particles are drawn to the best, with their components matched", {
  x <- planted_counts()
  # A solver that cannot move leaves all the work to the swarm.
  spread <- function(...) {
    withr::local_seed(1)
    starts <- snmf(
      x, 3,
      solver = pg_solver("fixed", 1, 1e-12), starts = 6,
      search = swarm_search(rounds = 30, steps = 1, patience = 30, ...),
      init = "random", control = fit_control(tol = 0, max_iter = 1)
    )$starts
    max(starts) / min(starts) - 1
  }
  expect_lt(spread(inertia = 0, own = 0, social = 1), 1e-3 * spread(social = 0))
})

test_that("a swarm keeps fixed components, and repeats at any number of threads", {
  x <- planted_counts()
  known <- cbind(known = x[, 1] + 1)
  fits <- lapply(1:2, function(threads) {
    withr::local_seed(1)
    control <- fit_control(threads = threads)
    timeless(nmf(x, 3, search = "swarm", fixed = list(w = known), control = control))
  })
  expect_identical(fits[[1]], fits[[2]])
  expect_identical(fits[[1]]$w[, "known"], known[, 1])
  expect_close(fits[[1]]$loss_value, sum((x - fitted(fits[[1]]))^2), 1e-9)
})

test_that("a run that fails does not lose the others", {
  withr::local_seed(1)
  x <- planted_counts() + 1
  hopeless <- list(w = matrix(1, 21, 3), h = matrix(1e300, 3, 18))
  expect_refusal(nmf(x, 3, solver = "pg", init = hopeless), "not finite")
  for (search in c("restarts", "swarm")) {
    fit <- nmf(x, 3, solver = "pg", init = hopeless, starts = 3, search = search)
    expect_identical(is.nan(fit$starts), c(TRUE, FALSE, FALSE))
  }
})

test_that("a component that the others can stand in for is put to a new use", {
  withr::local_seed(1)
  # A body that is always there, and three limbs with three positions each. The positions of one
  # limb can carry the body, so nine components are enough.
  poses <- as.matrix(expand.grid(1:3, 4:6, 7:9))
  h <- rbind(1, apply(poses, 1, tabulate, 9))
  w <- diag(10)[rep(1:10, c(8, rep(3, 9))), ]
  x <- w %*% h
  stuck <- nmf(x, 9, solver = "anls", init = list(w = w[, 1:9] + 0.01, h = h[1:9, ] + 0.01))
  expect_gt(stuck$relative_error, 0.1)
  fit <- nmf(x, 9, init = stuck[c("w", "h")])
  expect_lt(fit$relative_error, 1e-4)
  expect_false(is.unsorted(rev(fit$trace$objective[-(1:12)])))
  expect_lt(nmf(t(x), 9, init = list(w = t(stuck$h), h = t(stuck$w)))$relative_error, 1e-4)
})

test_that("bad searches are refused by name", {
  expect_refusal(nmf(volcano, 2, search = "annealing"), "`search` must")
  expect_refusal(swarm_search(inertia = -1), "`inertia` must")
})

test_that("a small component gives way where another covers two topics", {
  withr::local_seed(1)
  topics <- diag(5)[rep(1:5, each = 20), ]
  x <- topics %*% diag(c(1, 1, 1, 1, 0.55)) %*% t(topics) + 0.01 * runif(1e4)
  merged <- cbind(topics[, 1] + topics[, 2], topics[, 3:5])
  start <- list(w = merged, h = t(merged))
  # The two are equally large, so only slowly does an ordinary step prefer one.
  loose <- fit_control(tol = 1e-3)
  stuck <- nmf(x, 4, solver = "anls", init = start, control = loose)
  expect_lt(min(match_components(stuck, topics[, 1:4])$similarity), 0.5)
  fit <- nmf(x, 4, init = start, control = loose)
  expect_gt(min(match_components(fit, topics[, 1:4])$similarity), 0.99)
})
