test_that("weight finds the common feature, and exclusivity the markers", {
  w <- cbind(c(9, 4, 0, 0.01, 1), c(9, 0, 4, 0, 1))
  rownames(w) <- c("the", "goal", "vote", "typo", "and")
  fit <- nmf(w %*% cbind(diag(2), 1), 2, loss = "kl", fixed = list(w = w))
  heavy <- top_features(fit, 2)
  expect_equal(heavy$feature, c("the", "goal", "the", "vote"))
  expect_equal(heavy$weight, c(9 / 14.01, 4 / 14.01, 9 / 14, 4 / 14))
  expect_equal(top_features(fit, 1, "exclusivity")$feature, c("goal", "vote"))
  expect_equal(nrow(top_features(fit, 100)), 10)
  expect_equal(top_features(fit, 1, of = "samples")$component, factor(c("comp1", "comp2")))
})

test_that("a signed basis is ranked by size, and unnamed features are numbered", {
  fit <- snmf(outer(c(1, -5, 2), 1:4), 1)
  expect_equal(top_features(fit, Inf)$feature, c(2, 3, 1))
  expect_equal(top_features(fit, 1)$weight, -5 / sqrt(30), tolerance = 1e-6)
  expect_error(top_features(fit, by = "size"), "`by` must be", class = "nonneg_error")
})
