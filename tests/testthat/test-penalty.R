x <- planted_counts(30, 24)
penalised <- function(..., data = x, model = nmf) {
  withr::with_seed(1, model(data, 3, penalty = elastic_net(...)))
}

# The basis meets its penalty half a step after the start.
test_that("l1 = 1 just removes everything", {
  for (on in c("scores", "basis")) {
    for (model in list(nmf, snmf)) {
      enough <- if (on == "scores") 1 else 1.1
      expect_true(all(fitted(penalised(enough, on = on, model = model)) == 0))
      expect_gt(max(fitted(penalised(0.7, on = on, model = model))), 0)
    }
  }
})

test_that("l1 adds zeros to the factor that it is on", {
  zeros <- function(l1, on, factor) sum(penalised(l1, on = on, data = volcano)[[factor]] == 0)
  expect_true(all(diff(vapply(c(0, 0.01, 0.1), zeros, 0, "scores", "h")) > 0))
  expect_true(all(diff(vapply(c(0, 0.01, 0.1), zeros, 0, "basis", "w")) > 0))
})

test_that("at rank 1, l2 shrinks the fit by 1 / (1 + l2)", {
  plain <- fitted(nmf(x, 1))
  expect_close(fitted(nmf(x, 1, penalty = elastic_net(l2 = 0.5))), plain / 1.5, 1e-4)
  expect_close(fitted(nmf(x, 1, penalty = elastic_net(l2 = 0.5, on = "both"))), plain / 2, 1e-4)
  expect_close(fitted(nmf(x, 1, ridge = 0.5)), plain / 1.5, 1e-4)
})

test_that("rescaling the other factor does not evade a penalty", {
  start <- nmf(x, 3)[c("w", "h")]
  from <- function(start) nmf(x, 3, init = start, penalty = elastic_net(0.05, 0.05))
  expect_close(from(list(w = start$w * 1e6, h = start$h / 1e6))$h, from(start)$h, 1e-6)
})

test_that("a strength means the same on more of the same data", {
  twice <- penalised(0.05, 0.05, data = unname(cbind(x, x)))
  expect_close(fitted(twice)[, 1:24], fitted(penalised(0.05, 0.05)), 1e-3)
})

test_that("a removed component stays removed, and comes last as zeros", {
  fit <- penalised(0.3, data = volcano)
  expect_true(all(c(fit$w[, 3], fit$h[3, ]) == 0))
  expect_output(print(fit), "zero component")
  expect_true(all(nmf(volcano, 3, init = fit)$h[3, ] == 0))
  expect_true(all(predict(fit, volcano)[3, ] == 0))
})
