test_that("the table of components agrees with naive formulas", {
  set.seed(1)
  x <- planted_parts()$x
  fit <- nmf(x, 3)
  found <- summary(fit, x)
  sizes <- vapply(1:3, function(k) sum(outer(fit$w[, k], fit$h[k, ])^2), 0)
  hoyer <- function(v) (sqrt(length(v)) - sum(v) / sqrt(sum(v^2))) / (sqrt(length(v)) - 1)
  similarity <- pmax(cov2cor(crossprod(fit$w)), cov2cor(tcrossprod(fit$h))) - diag(3)
  table <- found$components
  expect_equal(table$share, sizes / sum(sizes))
  expect_equal(table$basis_sparsity, unname(apply(fit$w, 2, hoyer)))
  expect_equal(table$score_sparsity, unname(apply(fit$h, 1, hoyer)))
  expect_equal(table$overlap, unname(apply(similarity, 1, max)))
  expect_equal(table$top[1], toString(names(sort(-fit$w[, 1]))[1:3]))
  expect_equal(found$residuals, quantile(x - fit$w %*% fit$h))
  expect_output(print(found), "60 samples \\(columns\\).*overlap.*Residuals")
})

test_that("degenerate fits have a summary", {
  expect_equal(summary(nmf(matrix(0, 3, 4), 2))$components$share, c(0, 0))
  expect_output(print(summary(nmf(t(c(1, 2, 3)), 1))), "comp1 1.000")
})
