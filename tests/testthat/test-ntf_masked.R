precise <- list(tol = 1e-12, max_iter = 1e5)

test_that("no single entry of a fit can be improved, whichever way the tensor is held", {
  shapes <- list(c(a = 14, b = 9), c(a = 6, b = 19, c = 5), c(a = 5, b = 4, c = 7, d = 3))
  tensors <- lapply(shapes, planted_tensor)
  tall <- hide(planted_tensor(c(a = 4, b = 45, c = 5)), 0.2)
  long <- planted_tensor(c(a = 18, b = 17, c = 16))
  fibres <- replace(long, is.na(hide(long[, , 1], 0.3)), NA)
  for (x in c(tensors, lapply(tensors, hide, 0.3), list(tall, fibres, hide(long, 0.92)))) {
    for (smooth in list(NULL, smooth_penalty(1:2, c(0.1, 0.02), cyclic = c(TRUE, FALSE)))) {
      weights <- if (!is.null(smooth)) array(1 + seq_along(x) %% 3, dim(x))
      fit <- seeded_ntf(x, smooth = smooth, weights = weights, ridge = 1e-3, control = precise)
      moved <- function(mode, entry, step) {
        fit$factors[[mode]][entry] <- max(0, fit$factors[[mode]][entry] + step)
        naive_cp_objective(fit, x, weights)
      }
      moves <- expand.grid(mode = seq_along(dim(x)), entry = c(1, 3, 6), step = c(-1e-5, 1e-5))
      expect_gte(min(unlist(.mapply(moved, moves, NULL))), fit$objective * (1 - 1e-10))
    }
  }
})

test_that("an exact tensor is recovered, also at a rank above a mode's size", {
  set.seed(1)
  data <- simulate_tensor(c(20, 18, 3), rank = 4, missing = 0.2, noise = 0, shape = "uniform")
  fit <- seeded_ntf(data$x, 4, ridge = 0, control = list(tol = 1e-8))
  expect_close(fitted(fit), data$signal, 1e-6)
  expect_gt(min(match_components(fit, data)$similarity), 0.9999)
})

test_that("the default finds the paper's components, and fills the gaps", {
  set.seed(2)
  for (missing in c(0.25, 0.7, 0.95)) {
    for (rank in c(3, 6)) {
      data <- simulate_tensor(rank = rank, missing = missing)
      fit <- ntf_masked(data$x, rank)
      expect_gt(min(match_components(fit, data)$similarity), 0.99^3)
      expect_close(impute(fit, data$x)[is.na(data$x)], data$signal[is.na(data$x)], 0.1)
    }
  }
})

test_that("the default stays bounded where the plain problem has no minimiser", {
  x <- rbind(c(0, 1), c(1, NA))
  filled <- function(...) fitted(seeded_ntf(x, 1, ..., control = list(tol = 0, max_iter = 3000)))[4]
  expect_gt(filled(ridge = 0), 100)
  expect_lt(filled(), 10)

  set.seed(3)
  for (rank in c(3, 6)) {
    data <- simulate_tensor(rank = rank, missing = 0.99)
    expect_lt(max(fitted(ntf_masked(data$x, rank))), 10 * max(data$signal))
  }
})

test_that("plain alternation runs off at its known pace", {
  filled <- vapply(10^(1:4), FUN.VALUE = 0, function(sweeps) {
    fitted(seeded_ntf(
      rbind(c(0, 1), c(1, NA)), 1,
      solver = "admm", ridge = 0, init = list(c(1, 1), c(1, 1)),
      control = list(tol = 0, max_iter = sweeps)
    ))[4]
  })
  expect_equal(signif(filled, 2), c(6.4, 20, 63, 200))
})

test_that("the SVD start needs no seed, and is the solution where modes are orthogonal", {
  factors <- lapply(c(6, 9, 12), function(size) outer(1:size %% 3, 0:2, `==`) * sqrt(1:size))
  x <- naive_cp(factors, c(9, 3, 1))
  fits <- lapply(1:2, function(seed) {
    seeded_ntf(x, 3, init = "svd", control = list(tol = 0, max_iter = 1), seed = seed)
  })
  expect_identical(fits[[1]]$factors, fits[[2]]$factors)
  expect_close(fitted(fits[[1]]), x, 1e-5)
})

test_that("the constrained problem has its known optima", {
  known <- list(
    c(0.5, 0.184934, 2.010413), c(0.9, 0.009149622, 10.38273), c(0.99, 9.901721e-5, 100.4876)
  )
  for (optimum in known) {
    for (solver in list("cd", admm_solver(extrapolate = TRUE))) {
      fit <- seeded_ntf(
        rbind(c(0, 1), c(1, NA)), 1,
        smooth = tv_constraint(1, optimum[1]), solver = solver, control = precise
      )
      expect_close(fit$objective, optimum[2], 1e-5)
      expect_close(fitted(fit)[4], optimum[3], 1e-4)
    }
  }
})

test_that("constrained factors are feasible, and the fit says which touch their bound", {
  x <- hide(planted_tensor(), 0.5)
  rho <- c(day = 1, hour = 0.2)
  for (pair in list(c(2, 2), c(1, 1), c(1, 2), c(2, 1), c(1.5, 3), c(Inf, Inf))) {
    fit <- seeded_ntf(x, smooth = tv_constraint(rho, p = pair[1], q = pair[2]))
    bounds <- 0.9 * rho * max_complexity(!is.na(x), rho, pair[1], pair[2])$value
    expect_equal(fit$constraint$bound, c(site = Inf, bounds))
    used <- t(vapply(fit$factors[-1], apply, numeric(2), 2, roughness, pair[1], pair[2])) / bounds
    expect_lte(max(used), 1 + 1e-10)
    expect_identical(fit$constraint$active, rbind(site = FALSE, used > 0.999))
    expect_output(print(fit), "active in .*hour .*smooth_penalty")
  }
  loose <- seeded_ntf(planted_tensor(), smooth = tv_constraint(1, complexity = 5))
  expect_output(print(loose), "active on no column")
  expect_close(fitted(loose), fitted(seeded_ntf(planted_tensor())), 1e-3)
})

test_that("a constraint without a usable complexity is refused", {
  x <- planted_tensor()
  expect_refusal(ntf_masked(x, 2, smooth = tv_constraint(1)), "needs a `complexity`")
  x[3, , ] <- NA
  expect_refusal(ntf_masked(x, 2, smooth = tv_constraint(c(hour = 1))), "is 0, .* site \"s3\"")
  expect_warning(seeded_ntf(x, smooth = tv_constraint(1, 2)), "not below its maximum")
})

test_that("the solvers reach the same objective", {
  x <- hide(planted_tensor(), 0.4)
  objective <- function(...) seeded_ntf(x, ..., control = list(tol = 1e-9))$objective
  plain <- objective(ridge = 0, init = "random")
  expect_close(objective(solver = "wopt", init = "svd"), plain, 1e-6)
  smooth <- tv_constraint(c(hour = 1), 0.25)
  expect_close(objective(smooth = smooth, solver = "admm"), objective(smooth = smooth), 1e-5)
})

test_that("hold-out smooths smooth factors, and leaves rough ones alone", {
  set.seed(4)
  chosen <- function(data) {
    fit <- ntf_masked(data$x, 2, smooth = smooth_penalty(1:2, "holdout"))
    expect_equal(fit$settings$smooth$strength[1], with(fit$holdout, strength[which.min(error)]))
    expect_output(print(fit), "chosen by hold-out")
    fit
  }
  data <- simulate_tensor(c(40, 40, 6), 2, missing = 0.9, noise = 0.7, shape = "positive")
  error <- function(fit) relative_gap(fitted(fit), data$signal)
  expect_lt(error(chosen(data)), 0.7 * error(ntf_masked(data$x, 2)))
  rough <- chosen(simulate_tensor(c(20, 20, 6), 2, missing = 0.3, noise = 0.01, shape = "uniform"))
  expect_lte(rough$settings$smooth$strength[1], 1e-3)
})

test_that("hold-out smooths enough to fill empty slices", {
  set.seed(8)
  whole <- outer(outer(1:6, runif(7, 1, 2)), 10 + sin(1:24 / 4)) * runif(1008, 0.999, 1.001)
  x <- hide(whole, 0.5)
  x[, , 7:9] <- NA
  for (input in list(x, as_entries(`dimnames<-`(x, list(a = 1:6, b = 1:7, c = 1:24))))) {
    fit <- ntf_masked(input, 1, smooth = smooth_penalty(3, "holdout"))
    expect_close(unname(fitted(fit)[, , 7:9]), whole[, , 7:9], 0.03)
  }
})

test_that("a cyclic mode fills its last level from its first", {
  x <- outer(1:4, c(9, 8, 5, 2, 1, 1, NA))
  last <- function(cyclic) fitted(seeded_ntf(x, 1, smooth = smooth_penalty(2, 1e-3, cyclic)))[1, 7]
  expect_lt(last(FALSE), 1.1)
  expect_gt(last(TRUE), 3)
})

test_that("known profiles are kept, in some modes or in all", {
  set.seed(5)
  data <- simulate_tensor(c(a = 15, b = 12, c = 9), 3, missing = 0.3, noise = 0)
  known <- lapply(data$factors, function(factor) 2 * factor[, 1:2])
  for (solver in c("cd", "wopt")) {
    for (fixed in list(known["b"], known)) {
      fit <- seeded_ntf(data$x, 3, fixed = fixed, ridge = 0, solver = solver)
      expect_identical(unname(fit$factors$b[, 1:2]), known$b)
      expect_close(fitted(fit), data$signal, 1e-4)
    }
  }
  expect_close(seeded_ntf(data$x, 3, fixed = data$factors, ridge = 0)$lambda, rep(1, 3), 1e-5)
})

test_that("cost follows the entries of a tensor too large to hold", {
  set.seed(6)
  table <- data.frame(a = 1:4000, b = sample(4000), c = sample(4000), d = sample(4000), v = 2)
  x <- as_tensor(table, v ~ .)
  fit <- ntf_masked(x, 1, ridge = 0, weights = x)
  expect_close(fitted(fit, at = table[1:4]), table$v, 1e-5)
  expect_refusal(fitted(fit), "memory")
})

test_that("the error of a list of entries is true, whatever their number", {
  set.seed(7)
  x <- planted_tensor(c(a = 60, b = 60, c = 60))
  for (count in 4096 * 1:4 + 100) {
    few <- replace(x, -sample(length(x), count), NA)
    fit <- seeded_ntf(few, init = "random", control = list(tol = 0, max_iter = 3))
    squares <- function(values) sum(values^2, na.rm = TRUE)
    expect_equal(fit$relative_error^2, squares(residuals(fit, few)) / squares(few))
  }
})

test_that("predict() solves each new slice's own least squares", {
  x <- planted_tensor()
  fit <- seeded_ntf(x[, 1:6, ])
  new <- hide(x[, 7:8, ], 0.5)
  scores <- predict(fit, new, mode = "day")
  design <- vapply(1:2, function(r) c(fit$factors$site[, r] %o% fit$factors$hour[, r]), numeric(90))
  for (day in 1:2) {
    seen <- !is.na(c(new[, day, ]))
    expect_close(scores[day, ], qr.solve(design[seen, ], new[, day, ][seen]), 1e-8)
  }
  expect_identical(dimnames(scores), list(c("d7", "d8"), c("comp1", "comp2")))
  expect_equal(predict(fit, new[9:1, , ], mode = 2), scores)
  expect_equal(predict(fit, as_entries(new), mode = 2), scores)
  expect_equal(predict(fit, new[, 2, ], mode = 2)[1, ], scores[2, ])
  expect_equal(unname(rowSums(coef(fit, "share", mode = "hour"))), rep(1, 10))

  expect_refusal(predict(fit, new[-1, , ], mode = 2), "lacks .* \"s1\"")
  expect_refusal(predict(fit, aperm(new), mode = 2), "modes in the order")
  expect_refusal(predict(seeded_ntf(x, smooth = smooth_penalty(2)), new, mode = 2), "tied by")
})

test_that("core consistency is that of the least-squares core, and falls past the true rank", {
  x <- hide(planted_tensor(), 0.3)
  fits <- lapply(2:4, seeded_ntf, x = x)
  values <- vapply(fits, function(fit) summary(fit, x)$core_consistency, 0)
  expect_gt(values[1], 99)
  expect_lt(values[3], 60)
  factors <- lapply(fits[[2]]$factors, scale_columns, fits[[2]]$lambda^(1 / 3))
  core <- qr.solve(Reduce(kronecker, rev(factors))[!is.na(x), ], x[!is.na(x)])
  expect_close(values[2], 100 * (1 - sum((core - (1:27 %in% c(1, 14, 27)))^2) / 3), 1e-6)
  masked <- summary(fits[[2]], replace(x, is.na(x), 0), mask = !is.na(x))
  expect_identical(masked, summary(fits[[2]], x))
  expect_output(print(summary(fits[[1]])), "Core consistency: needs the data")
})

test_that("core consistency takes weights, at any order", {
  for (shape in list(c(a = 7, b = 6), c(a = 5, b = 4, c = 6, d = 3))) {
    x <- hide(planted_tensor(shape), 0.2)
    weights <- array(seq_along(x) %% 11, dim(x))
    fit <- seeded_ntf(x, weights = weights, ridge = 0.1)
    factors <- lapply(fit$factors, scale_columns, fit$lambda^(1 / length(shape)))
    seen <- !is.na(x)
    core <- lm.wfit(Reduce(kronecker, rev(factors))[seen, ], x[seen], weights[seen])$coefficients
    expected <- 100 * (1 - sum((core - seq_along(core) %in% c(1, length(core)))^2) / 2)
    expect_close(summary(fit, x, weights = weights)$core_consistency, expected, 1e-6)
  }
})
