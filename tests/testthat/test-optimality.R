# The solvers against the mathematics: descent, stationarity and the published updates.

alternates <- function(row) row$model %in% c("nmf", "snmf", "plsi")
by_default <- function(row) alternates(row) && identical(row$solver, "auto")

for (input in c("dense", "weights", "penalty")) {
  title <- paste("the objective never rises,", input)
  for_each_row(title, input = input, when = alternates, function(row) {
    arguments <- contract_inputs[[input]](contract_data(row))
    objectives <- vapply(c(1:5, 10, 20), FUN.VALUE = 0, function(iterations) {
      control <- list(tol = 0, max_iter = iterations)
      fit <- do.call(contract_fit, c(list(row, init = "random", control = control), arguments))
      naive_smoothed_objective(fit, arguments$x, arguments$weights)
    })
    expect_lte(max(diff(objectives)), 1e-12 * objectives[1])
    expect_lt(objectives[7], objectives[1])
  })
}

for_each_case("the trace never rises", when = alternates, function(row, case) {
  expect_lte(max(diff(case$fit$trace$objective), 0), 1e-9 * case$fit$objective)
})

for (input in c("dense", "sparse", "fixed", "missing", "weights", "penalty")) {
  title <- paste("the KKT conditions hold,", input)
  for_each_row(title, input = input, when = by_default, function(row) {
    arguments <- contract_inputs[[input]](contract_data(row))
    # A signed entry at 0 has an interval of slopes under l1.
    if (row$model == "snmf" && input == "penalty") arguments$penalty$on <- "scores"
    fit <- do.call(contract_fit, c(list(row, control = list(tol = 1e-8)), arguments))
    convex <- fit$settings$loss$power >= 1
    expect_lt(kkt_gap(fit, as.matrix(arguments$x), arguments$weights), if (convex) 2e-3 else 0.02)
  })
}

test_that("the KKT check tells an unfinished fit", {
  x <- planted_counts()
  withr::local_seed(1)
  expect_gt(kkt_gap(nmf(x, 3, init = "random", control = exactly(2)), x), 0.05)
})

test_that("under unpenalised KL the weighted column sums of fit and data agree", {
  x <- planted_counts()
  for (input in c("dense", "sparse", "weights", "fixed")) {
    arguments <- contract_inputs[[input]](x)
    weights <- arguments$weights %||% 1
    fit <- do.call(nmf, c(arguments, rank = 3, loss = "kl", ridge = 0))
    expect_close(colSums(weights * fitted(fit)), colSums(weights * x), 1e-8, input)
  }
})

test_that("snmf()'s \"mu\" is the update of Ding, Li and Jordan", {
  withr::local_seed(1)
  x <- matrix(rnorm(80), 8)
  start <- list(w = matrix(rnorm(24), 8), h = matrix(runif(30), 3))
  w <- start$w
  h <- start$h
  for (iteration in 1:4) {
    cross <- crossprod(w, x)
    gram <- crossprod(w)
    h <- h * sqrt((pmax(cross, 0) + pmax(-gram, 0) %*% h) / (pmax(-cross, 0) + pmax(gram, 0) %*% h))
    w <- x %*% t(h) %*% solve(tcrossprod(h))
  }
  fit <- snmf(x, 3, solver = "mu", init = start, ridge = 0, control = exactly(4))
  expect_close(fitted(fit), w %*% h, 1e-9)
})
