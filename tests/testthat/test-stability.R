set.seed(1)
parts <- planted_parts(noise = 0.05)
x <- parts$x
seeded <- function(..., runs = 8) {
  set.seed(2)
  stability(..., runs = runs)
}
passes <- function(result) with(result$components, all(stable & !duplicate))
result <- seeded(x, 3)

test_that("planted components pass, and one too many does not", {
  expect_true(passes(result))
  expect_gt(min(match_components(result$fit, parts$w)$similarity), 0.99)
  expect_equal(result$fit$objective, nmf(x, 3)$objective, tolerance = 1e-3)
  expect_false(passes(seeded(x, 4)))
  expect_false(any(seeded(matrix(runif(2400), 40), 5, resample = 0.5)$components$stable))
})

test_that("the same holds for a tensor, in any form", {
  set.seed(3)
  cube <- simulate_tensor(c(time = 15, colour = 12, sample = 10), 2, missing = 0.2, noise = 0.05)$x
  found <- seeded(cube, 2)
  expect_true(passes(found))
  expect_equal(dim(found$consensus), c(10, 10))
  expect_false(passes(seeded(cube, 3)))
  long <- as_tensor(as.data.frame.table(cube), Freq ~ .)
  expect_equal(seeded(long, 2)$components, found$components, tolerance = 1e-2)
  masked <- seeded(replace(cube, is.na(cube), 99), 2, mask = !is.na(cube), mode = "time")
  expect_true(passes(masked))
  expect_equal(dim(masked$consensus), c(15, 15))
})

test_that("silhouettes follow their definition", {
  vectors <- unit_columns(diag(5)[, c(1, 2, 2, 1, 1, 2)] + runif(30, 0, 0.4))
  distance <- 1 - crossprod(vectors)
  cluster <- c(1, 2, 2, 1, 1, 2)
  widths <- sapply(1:6, function(i) {
    own <- setdiff(which(cluster == cluster[i]), i)
    1 - mean(distance[i, own]) / mean(distance[i, cluster != cluster[i]])
  })
  expect_equal(silhouettes(1 - distance, vectors[1:2, ]), as.vector(tapply(widths, cluster, mean)))
})

test_that("the consensus matrix shows the planted clusters", {
  expect_equal(unname(result$consensus), 1 * outer(parts$groups, parts$groups, `==`))
  expect_equal(rownames(result$consensus), colnames(x))
  expect_equal(result$cophenetic, 1)
  expect_lt(seeded(matrix(runif(2400), 40), 3)$cophenetic, 0.95)
  many <- seeded(planted_parts(samples = 700)$x, 3, runs = 2)
  expect_equal(dim(many$consensus), c(500, 500))
})

test_that("the model's arguments follow the samples", {
  wild <- sample(2400, 100)
  weights <- replace(1 + 0 * x, wild, 0)
  expect_true(passes(seeded(replace(x, wild, 1e3), 3, weights = weights[, 60:1])))
  expect_equal(seeded(as.data.frame(t(x)), 3)$components, result$components, tolerance = 1e-3)
  known <- seeded(x, 3, fixed = list(w = cbind(known = parts$w[, 2])))
  expect_equal(known$components[1, c("component", "stability")], list2DF(list(
    component = "known", stability = 1
  )))
  expect_identical(seeded(x, 3, control = fit_control(threads = 1))$components, result$components)
})

test_that("it prints and plots, for degenerate data too", {
  expect_output(print(result), "8 runs, each on 48 of the 60 samples.*3 of 3 components stable")
  expect_drawn(plot(result), c("Stability", "comp3", "Consensus \\(cophenetic 1.000\\)"))
  expect_equal(seeded(matrix(0, 4, 5), 2)$components$stability, c(0, 0))
  expect_drawn(plot(seeded(matrix(1:4), 1)), "comp1")
})

test_that("bad arguments are refused", {
  expect_error(stability(x, 3, runs = 1), "at least 2", class = "nonneg_error")
  expect_error(stability(x, 41), "at most 40", class = "nonneg_error")
  expect_error(stability(x, 3, mode = 1), "ntf_masked", class = "nonneg_error")
})
