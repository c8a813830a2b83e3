# The published solvers, against their formulas in plain R.

solver_case <- function(signed = FALSE) {
  withr::local_seed(2)
  x <- unname(planted_counts()) + 1
  if (signed) x <- x - 40
  w <- matrix(stats::runif(21 * 3, if (signed) -1 else 0), 21)
  list(x = x, w = unit_columns(w), h = matrix(stats::runif(3 * 18, 0, 300), 3))
}

# `scores` and `basis` each take x, w and h, and return a new h; the basis gets them transposed.
expect_iterates <- function(model, solver, scores, basis = scores, ..., tolerance = 1e-9) {
  case <- solver_case(signed = identical(model, snmf))
  fit <- model(
    case$x, 3,
    solver = solver, init = case[c("w", "h")], ridge = 0, ...,
    control = fit_control(tol = 0, max_iter = 4)
  )
  for (iteration in 1:4) {
    case$h <- scores(case$x, case$w, case$h)
    case$w <- t(basis(t(case$x), t(case$h), t(case$w)))
  }
  expect_close(fitted(fit), case$w %*% case$h, tolerance)
}

test_that("mu is Lee and Seung's update", {
  expect_iterates(nmf, "mu", function(x, w, h) h * crossprod(w, x) / (crossprod(w) %*% h))
  expect_iterates(
    nmf, "mu", function(x, w, h) h * crossprod(w, x / (w %*% h)) / colSums(w),
    loss = "kl"
  )
})

test_that("mu is Ding, Li and Jordan's update for a signed basis", {
  part <- function(values) pmax(values, 0)
  scores <- function(x, w, h) {
    products <- crossprod(w, x)
    gram <- crossprod(w)
    h * sqrt((part(products) + part(-gram) %*% h) / (part(-products) + part(gram) %*% h))
  }
  expect_iterates(snmf, "mu", scores, function(x, w, h) qr.solve(w, x))
})

test_that("anls solves each half iteration exactly", {
  supports <- asplit(as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 3))), 1)[-1]
  best_support <- function(column, w) {
    found <- vapply(supports, function(on) {
      pmax(replace(numeric(3), on, qr.solve(w[, on, drop = FALSE], column)), 0)
    }, numeric(3))
    found[, which.min(colSums((column - w %*% found)^2))]
  }
  exact <- function(x, w, h) apply(x, 2, best_support, w)
  expect_iterates(nmf, "anls", exact)
  expect_iterates(snmf, "anls", exact, function(x, w, h) qr.solve(w, x))
})

# rule(at, gradient, size, h, gram) gives a step's length; at(size) is the move that it makes.
projected_gradient <- function(rule, size = 1) {
  function(x, w, h) {
    gram <- crossprod(w)
    size <- size / norm(gram, "I")
    for (step in 1:3) {
      gradient <- gram %*% h - crossprod(w, x)
      at <- function(size) {
        move <- pmax(h - size * gradient, 0) - h
        linear <- sum(gradient * move)
        list(move = move, linear = linear, change = linear + sum(move * gram %*% move) / 2)
      }
      size <- rule(at, size, -gradient * (h > 0 | gradient < 0), gram)
      h <- h + at(size)$move
    }
    h
  }
}

test_that("pg follows each of its four rules", {
  vertex <- function(tangent, gram) sum(tangent^2) / sum(tangent * gram %*% tangent)
  rules <- list(
    armijo = function(at, size, ...) {
      suffices <- function(size) at(size)$change <= 0.01 * at(size)$linear
      while (suffices(size) && suffices(10 * size)) size <- 10 * size
      while (!suffices(size)) size <- size / 10
      size
    },
    parabola = function(at, size, ...) {
      size <- vertex(...)
      while (at(size)$change > 0) size <- size / 2
      size
    },
    golden = function(at, size, ...) {
      stats::optimize(function(size) at(size)$change, c(0, 4 * vertex(...)), tol = 1e-14)$minimum
    }
  )
  for (rule in names(rules)) {
    expect_iterates(
      nmf, pg_solver(rule, steps = 3), projected_gradient(rules[[rule]]),
      tolerance = if (rule == "golden") 1e-3 else 1e-9
    )
  }
  fixed <- projected_gradient(function(at, size, ...) size, 1.5)
  expect_iterates(nmf, pg_solver("fixed", steps = 3, size = 1.5), fixed)
})

test_that("every rule of pg descends, with gaps and penalties too", {
  x <- with_gaps(planted_counts())
  for (rule in c("armijo", "golden", "parabola", "fixed")) {
    fit <- nmf(
      x, 3,
      solver = pg_solver(rule), penalty = elastic_net(0.01, 0.01, on = "both"),
      control = fit_control(tol = 0, max_iter = 15)
    )
    expect_false(is.unsorted(rev(fit$trace$objective)), label = rule)
  }
})

test_that("a solver refuses what it cannot do", {
  expect_refusal(nmf(volcano, 2, "kl", solver = "pg"), "needs least squares")
  expect_refusal(nmf(volcano, 2, "l1", solver = "anls"), "needs least squares")
  expect_refusal(pg_solver("newton"), "`rule` must")
  expect_refusal(pg_solver(size = 0), "`size` must be above 0")
  expect_refusal(pg_solver(size = 3), "`size` must be at most 2")
})
