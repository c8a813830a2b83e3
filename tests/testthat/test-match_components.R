test_that("the pairing is the best of all, for any two numbers of components", {
  set.seed(1)
  for (trial in 1:30) {
    a <- matrix(rnorm(4 * sample(4, 1)), 4)
    b <- matrix(rnorm(4 * sample(5, 1)), 4)
    cosine <- crossprod(a, b) / sqrt(outer(colSums(a^2), colSums(b^2)))
    wide <- if (ncol(a) <= ncol(b)) cosine else t(cosine)
    best <- max(apply(expand.grid(rep(list(seq_len(ncol(wide))), nrow(wide))), 1, function(to) {
      if (anyDuplicated(to)) -Inf else sum(wide[cbind(seq_along(to), to)])
    }))
    found <- match_components(a, b)
    expect_equal(found$similarity, cosine[cbind(found$a, found$b)])
    expect_equal(sum(found$similarity), best)
  }
})

test_that("tensors are matched by the product of cosines, at any scale", {
  a <- list(u = cbind(c(1, 0), c(1, 1), 0), v = cbind(c(1, 0), c(0, 1), 0))
  b <- list(v = cbind(c(0, 1), c(1, 1), 1) * 1e200, u = cbind(c(1, 1), c(2, 0), 0) * 1e-200)
  expect_equal(
    match_components(a, b), data.frame(a = 1:3, b = c(2L, 1L, 3L), similarity = c(sqrt(0.5), 1, 0))
  )
  expect_equal(match_components(a, b, sizes = TRUE)$similarity, c(0.25, 1, 0))
  expect_refusal(match_components(a, b$u), "2 modes, but `b` has 1")
})

test_that("features are matched by name", {
  catalogue <- data.frame(early = c(3, 1, 0), late = c(0, 1, 3), row.names = c("x", "y", "z"))
  found <- cbind(c(z = 3, x = 0, y = 1))
  expect_equal(match_components(found, catalogue), data.frame(a = 1L, b = "late", similarity = 1))
  expect_warning(match_components(rbind(found, w = 9), catalogue), "1 feature .* \"w\"")
  expect_refusal(match_components(rbind(found, z = 9), catalogue), "repeated \"z\"")
  expect_refusal(match_components(c(p = 1, q = 2), catalogue), "no feature name in common")
  expect_refusal(match_components(1:4, catalogue), "4 features, but `b` has 3")
  expect_refusal(match_components(found * NA, catalogue), "finite")
})
