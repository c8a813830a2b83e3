set.seed(1)
parts <- planted_parts()
fit <- nmf(parts$x, 3)

test_that("every type and style shows the real labels", {
  groups <- c("north", "south", NA)[parts$groups]
  expect_drawn(plot(fit), c("Basis", "Scores", "comp3", "f40", "s60"))
  for (style in c("lines", "bars", "top", "heatmap")) {
    expect_drawn(plot(fit, "basis", style = style), c("comp2", "f1"))
    expect_drawn(plot(fit, "scores", style = style), "comp2")
  }
  expect_drawn(plot(fit, "scores", groups = groups), c("north", "south", "Share"))
  expect_drawn(plot(fit, shape = c(8, 5)), colnames(fit$w))
  expect_drawn(plot(fit, "residuals", parts$x), c("Residuals", "Fitted value", "s1"))
  expect_drawn(plot(fit, compare = list(semi = snmf(parts$x, 3))), c("semi", "Seconds"))
  expect_false("comp1" %in% drawn_text(plot(fit, "basis", components = 2:3)))
})

test_that("small, large and degenerate fits can be drawn, on a small device too", {
  wide <- matrix(runif(60 * 1500), 60)
  brief <- fit_control(tol = 0, max_iter = 1)
  sparse <- Matrix::rsparsematrix(700, 900, 0.01)
  for (case in list(list(wide, 50), list(diag(3), 1), list(matrix(0, 1, 3), 1), list(sparse, 2))) {
    fit <- snmf(case[[1]], case[[2]], control = brief)
    for (type in c("factors", "basis", "scores", "convergence", "residuals")) {
      expect_gt(length(drawn_text(plot(fit, type, case[[1]]), size = 3)), 1)
    }
  }
})

test_that("a signed scale is centred on zero", {
  expect_equal(heat_scale(c(-1, 3))$zlim, c(-3, 3))
  expect_equal(heat_scale(c(1, 3))$zlim, c(0, 3))
})

test_that("a single panel takes its place in the user's grid", {
  pdf(NULL)
  on.exit(dev.off())
  par(mfrow = c(1, 3))
  plot(fit, "basis")
  plot(fit, "scores")
  expect_equal(par("mfg"), c(1, 2, 1, 3))
})

test_that("arguments that do not suit the plot are refused", {
  expect_error(plot(fit, "residuals"), "does not keep its data", class = "nonneg_error")
  expect_error(plot(fit, shape = c(3, 3)), "40 features", class = "nonneg_error")
  expect_error(plot(fit, "scores", groups = 1:3), "60 labels", class = "nonneg_error")
  expect_error(plot(fit, "scores", shape = c(8, 5)), "no use for", class = "nonneg_error")
  expect_error(plot(fit, components = 4), "from 1 to 3", class = "nonneg_error")
})
