read_mask <- function(text, order) {
  slices <- lapply(strsplit(strsplit(text, " ")[[1]], "/"), function(rows) {
    do.call(rbind, strsplit(rows, "")) == "1"
  })
  switch(order, drop(slices[[1]]), slices[[1]], simplify2array(slices))
}

# The least roughness of a column that is zero outside `support`: an eigenvalue for (2, 2), and for
# p = 1 the best indicator of a subset.
least_roughness <- function(support, p, q) {
  if (all(support)) return(0)
  if (p == 2) return(min(svd(diff(diag(length(support)))[, support, drop = FALSE])$d))
  inside <- Filter(function(subset) all(support[subset]), subsets(length(support)))
  min(vapply(inside, function(subset) roughness(1 * subset, p, q), 0))
}

subsets <- function(size) lapply(seq_len(2^size - 1), function(i) intToBits(i)[1:size] == 1)

# Equation 2 of the paper, over every choice of supports.
brute_force <- function(mask, rho, p, q) {
  supports <- lapply(dim(mask), subsets)
  costs <- Map(function(sets, rho) vapply(sets, least_roughness, 0, p, q) / rho, supports, rho)
  choices <- as.matrix(expand.grid(lapply(supports, seq_along)))
  min(apply(choices, 1, function(choice) {
    hit <- any(do.call(`[`, c(list(mask), Map(`[[`, supports, choice))))
    if (hit) Inf else max(mapply(`[`, costs, choice))
  }))
}

test_that("both methods give the known values", {
  oracles <- read.delim(
    test_path("fixtures", "max-complexity.tsv"),
    comment.char = "#", colClasses = c(mask = "character")
  )
  for (pair in list(c(2, 2), c(1, 1), c(1, 2), c(2, 1))) {
    expected <- oracles[[sprintf("p%dq%d", pair[1], pair[2])]]
    values <- function(method) {
      mapply(as.list(oracles$mask), strsplit(oracles$rho, " "), FUN = function(mask, rho) {
        max_complexity(read_mask(mask, length(rho)), as.double(rho), pair[1], pair[2], method)$value
      })
    }
    expect_equal(values("covers"), expected, tolerance = 1e-6)
    if (pair[1] <= pair[2]) expect_equal(values("box"), expected, tolerance = 1e-6)
    expect_true(all(values("box") <= expected + 1e-6))
  }
})

test_that("both methods agree with brute force, and their box is unobserved", {
  set.seed(1)
  shapes <- list(7, c(4, 4), c(5, 3), c(1, 5), c(3, 2, 3), c(2, 2, 2, 2))
  for (trial in 1:72) {
    shape <- shapes[[trial %% 6 + 1]]
    mask <- array(runif(prod(shape)) < runif(1), shape)
    rho <- sample(c(0.5, 1, 1.7, Inf), length(shape), replace = TRUE)
    pair <- sample(list(c(2, 2), c(1, 1), c(1, 2)), 1)[[1]]
    expected <- brute_force(mask, rho, pair[1], pair[2])
    for (method in c("box", "covers")) {
      found <- max_complexity(mask, rho, pair[1], pair[2], method)
      expect_equal(found[1:2], list(value = expected, exact = TRUE))
      if (!all(mask)) expect_false(any(do.call(`[`, c(list(mask), found$box))))
    }
  }
})

test_that("other norms agree with a direct search for the smoothest column", {
  set.seed(2)
  masks <- list(c(1, 0, 0, 0, 0, 1), c(0, 0, 0, 1), c(1, 0, 0, 0, 1), c(0, 1, 0, 0, 1))
  for (pair in list(c(3, 3), c(1.5, 4), c(2, 12), c(2, Inf), c(Inf, Inf), c(3, 1.5), c(Inf, 2))) {
    for (mask in masks) {
      ratio <- function(free) roughness(replace(0 * mask, mask == 0, abs(free)), pair[1], pair[2])
      search <- function(start) optim(start, ratio, control = list(reltol = 1e-10))
      # The grid holds the tents and plateaus at which the infinite norms have their corners.
      grid <- as.matrix(expand.grid(rep(list(0:3), sum(mask == 0))))[-1, ]
      start <- grid[which.min(apply(grid, 1, ratio)), ]
      searched <- min(ratio(start), search(search(start + runif(length(start)) / 9)$par)$value)
      found <- max_complexity(mask, 1, pair[1], pair[2], "covers")$value
      expect_lte(found, searched * (1 + 1e-9))
      expect_equal(found, searched, tolerance = 2e-3)
      by_box <- max_complexity(mask, 1, pair[1], pair[2])
      expect_identical(by_box$exact, pair[1] <= pair[2])
      if (by_box$exact) expect_equal(by_box$value, found) else expect_lte(by_box$value, found)
    }
  }
})

test_that("the enumeration's bound rises with its budget to the exact value", {
  set.seed(3)
  mask <- matrix(runif(144) < 0.3, 12)
  runs <- lapply(10^(0:7), function(budget) {
    max_complexity(mask, 1, method = "covers", budget = budget)
  })
  values <- vapply(runs, `[[`, 0, "value")
  expect_false(is.unsorted(values))
  expect_false(runs[[3]]$exact)
  expect_gt(values[3], 0)
  expect_output(print(runs[[3]]), "at least .* lower bound")
  expect_equal(runs[[8]][1:2], max_complexity(mask, 1)[1:2])
})

test_that("modes go by name, and the whole hole is reported", {
  mask <- array(TRUE, c(3, 4, 24), list(site = c("a", "b", "c"), day = 1:4, hour = 0:23))
  mask[2, 2:3, 9:14] <- FALSE
  found <- max_complexity(mask, c(hour = 2))
  expect_equal(found$value, sin(pi / 14))
  expect_identical(found$box, list(site = 2L, day = 2:3, hour = 9:14))
  expect_output(print(found), "site \"b\"; day \"2\", \"3\"; hour \"8\" to \"13\"")
  long <- as.data.frame.table(mask)[mask, ]
  expect_identical(max_complexity(as_tensor(long, Freq ~ .), c(hour = 2)), found)

  expect_refusal(max_complexity(mask), "`rho` is required")
  expect_refusal(max_complexity(mask, c(week = 1)), "mode \"week\", but the modes are \"site\"")
  expect_refusal(max_complexity(mask, c(1, 1)), "1 or 3 values, not 2")
  expect_refusal(max_complexity(mask, 0), "positive")
  expect_refusal(max_complexity(mask, 1, p = 0.5), "`p` must be at least 1")
  expect_refusal(max_complexity(mask * 2, 1), "only TRUE")
  huge <- as_tensor(data.frame(a = 1:2000, b = 1:2000, c = 1:2000, v = 1), v ~ .)
  expect_refusal(max_complexity(huge, 1), "limited to 2\\^31 cells")
})
