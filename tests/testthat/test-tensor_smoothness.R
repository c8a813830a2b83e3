constrained_column <- function(curvature, target, radius, p, q, admm = FALSE, steps = 1) {
  nonneg:::cpp_constrained_column(curvature, target, radius, p, q, admm, steps)
}

test_that("a ball projection meets the condition that defines it", {
  set.seed(1)
  for (p in c(1, 1.05, 1.5, 2, 3, 40, Inf)) {
    x <- c(rnorm(12), 0)
    expect_identical(nonneg:::cpp_project_to_ball(x, p, 20), x)
    for (radius in lp(x, p) * c(1e-3, 0.5, 0.999)) {
      z <- nonneg:::cpp_project_to_ball(x, p, radius)
      expect_equal(lp(z, p), radius)
      # No point of the ball lies farther than z along x - z.
      expect_equal(sum((x - z) * z), radius * lp(x - z, 1 / (1 - 1 / p)))
    }
  }
})

test_that("a penalised column meets the KKT conditions", {
  set.seed(2)
  for (trial in 1:60) {
    size <- c(1, 2, 3, 9, 40)[trial %% 5 + 1]
    cyclic <- trial %% 2 == 0
    curvature <- c(1, runif(size - 1) * rbinom(size - 1, 1, 0.7))
    target <- rnorm(size) * curvature
    strength <- 10^runif(1, -2, 1)
    x <- nonneg:::cpp_penalised_column(curvature, target, strength, cyclic)
    steps <- matrix(diff(diag(size)[c(1:size, if (cyclic) 1), , drop = FALSE]), ncol = size)
    gradient <- curvature * x + strength * drop(crossprod(steps) %*% x) - target
    expect_lt(max(abs(pmin(x, gradient))), 1e-10)
  }
})

test_that("constrained columns have the known solutions, by either step", {
  for (admm in c(FALSE, TRUE)) {
    solve <- function(...) constrained_column(..., admm = admm, steps = if (admm) 100 else 1)
    expect_equal(
      solve(c(1, 1, 1), c(3, 0, 0), 0.5, 2, 2), c(2.323525, 1.084345, 0.629288),
      tolerance = 1e-6
    )
    expect_equal(
      solve(c(1, 2, 1, 3), c(4, -1, 0, 3), 0.4, 2, 2), c(2.068579, 1.003793, 0.921086, 1.040957),
      tolerance = 1e-6
    )
    expect_equal(solve(c(1, 1, 1), c(3, 0, 0), 0.5, 1, 1), c(8, 2, 2) / 3, tolerance = 1e-6)
    expect_equal(solve(c(1, 3), c(3, -1), 0, 2, 2), c(0.5, 0.5))
  }
})

test_that("constrained steps stay feasible, never rise, and end where no search does better", {
  set.seed(3)
  for (pair in list(c(2, 2), c(1, 1), c(1, 2), c(2, 1), c(3, 1.5), c(Inf, 2))) {
    for (trial in 1:4) {
      curvature <- runif(6, 0.1, 2)
      target <- (sin(1:6 + trial) + 0.6 + rnorm(6, sd = 0.2)) * curvature
      radius <- 0.5 * roughness(pmax(target / curvature, 0), pair[1], pair[2])
      objective <- function(x) sum(curvature * x^2 / 2 - target * x)
      for (admm in c(TRUE, if (pair[1] == 1 | all(pair == 2)) FALSE)) {
        path <- lapply(c(1, 2, 150), function(steps) {
          constrained_column(curvature, target, radius, pair[1], pair[2], admm, steps)
        })
        expect_lte(max(vapply(path, roughness, 0, pair[1], pair[2])), radius * (1 + 1e-12))
        expect_lte(max(diff(vapply(path, objective, 0))), 1e-12)
        barred <- function(x) {
          objective(x) + 1e6 * any(x < 0, roughness(x, pair[1], pair[2]) > radius)
        }
        searched <- optim(path[[3]] + 0.01, barred, control = list(maxit = 1000))$value
        expect_lte(objective(path[[3]]), searched + 1e-7)
      }
    }
  }
})

test_that("the constructors check their arguments", {
  expect_identical(smooth_penalty(c("day", "hour"), cyclic = "hour")$cyclic, c(FALSE, TRUE))
  expect_identical(smooth_penalty(c("a", "b"), c(b = 2, a = 1))$strength, c(1, 2))
  expect_refusal(smooth_penalty(), "`modes` is required")
  expect_refusal(smooth_penalty(1.5), "names or the numbers of modes")
  expect_refusal(smooth_penalty(c(1, 1)), "twice")
  expect_refusal(smooth_penalty(1, -1), "`strength` must be")
  expect_refusal(smooth_penalty("day", cyclic = "hour"), "`cyclic` must be")
  expect_refusal(tv_constraint(), "`rho` is required")
  expect_refusal(tv_constraint(1, -1), "`complexity` must be at least 0")
  expect_refusal(admm_solver(0), "`max_iter` must be at least 1")
})
