# The promises of test-contract.R, for tensors: each method with each input.

bounded <- function(...) tv_constraint(c(hour = 1), ...)

tensor_methods <- list(
  cd = list(),
  wopt = list(solver = "wopt"),
  smooth = list(smooth = smooth_penalty(c("day", "hour"), 0.05, cyclic = "hour")),
  `smooth wopt` = list(smooth = smooth_penalty("hour", 0.05), solver = "wopt"),
  `tv (2, 2)` = list(smooth = bounded(0.35)),
  `tv (1, 1)` = list(smooth = bounded(0.2, p = 1)),
  `tv (1, 2)` = list(smooth = bounded(0.5, p = 1, q = 2)),
  `tv admm` = list(smooth = bounded(0.35), solver = "admm"),
  `tv (3, 2)` = list(smooth = bounded(0.25, p = 3, q = 2))
)

counts <- planted_tensor()

tensor_inputs <- list(
  complete = list(x = counts),
  missing = list(x = hide(counts, 0.3)),
  entries = list(x = as_entries(hide(counts, 0.3))),
  weights = list(x = counts, weights = array(seq_along(counts) %% 7, dim(counts))),
  ridge = list(x = counts, ridge = 0.01),
  starts = list(x = counts, starts = 2, init = "svd"),
  fixed = list(x = counts, fixed = list(day = cbind(known = counts[1, , 1] + 1)))
)

tensor_fit <- function(method, ...) do.call(seeded_ntf, c(list(...), tensor_methods[[method]]))

tensor_cases <- sapply(names(tensor_methods), simplify = FALSE, function(method) {
  lapply(tensor_inputs, function(input) do.call(tensor_fit, c(method, input)))
})

for_each_method <- function(title, check) {
  for (method in names(tensor_methods)) {
    test_that(paste0(title, ": ", method), {
      check(method, tensor_cases[[method]])
    })
  }
}

for_each_tensor_case <- function(title, check) {
  for_each_method(title, function(method, fits) {
    for (name in names(fits)) check(method, tensor_inputs[[name]], fits[[name]])
  })
}

as_cells <- function(x) if (is_entries(x)) as.array(x) else x
few_steps <- list(tol = 0, max_iter = 3)

for_each_method("every form of a tensor gives the same fit", function(method, fits) {
  same <- function(fit, expected) expect_identical(fit$factors, expected$factors)
  same(tensor_fit(method, array(as.integer(counts), dim(counts), dimnames(counts))), fits$complete)
  same(tensor_fit(method, as.table(counts)), fits$complete)
  same(fits$entries, fits$missing)
  gaps <- is.na(tensor_inputs$missing$x)
  same(tensor_fit(method, replace(counts, gaps, -1e12), mask = !gaps), fits$missing)
  weights <- tensor_inputs$weights$weights
  same(tensor_fit(method, replace(counts, weights == 0, 1e12), weights = weights), fits$weights)
  expect_identical(tensor_inputs$complete$x, planted_tensor())
})

for_each_tensor_case("the numbers belong to the returned factors", function(method, input, fit) {
  x <- as_cells(input$x)
  y <- naive_cp(fit$factors, fit$lambda)
  weights <- naive_weights(x, input$weights)
  loss <- weighted_sum((x - y)^2, weights)
  expect_true(fit$converged)
  expect_close(fitted(fit), y, 1e-12)
  expect_close(c(fit$loss_value, fit$objective), c(loss, naive_cp_objective(fit, x, weights)), 1e-9)
  expect_close(fit$relative_error, sqrt(loss / weighted_sum(x^2, weights)), 1e-9)
  expect_lte(max(diff(fit$trace$objective), 0), 1e-9 * fit$objective)
})

for_each_tensor_case("a fit is a plain list, named and in order", function(method, input, fit) {
  free <- names(fit$lambda) != "known"
  q <- fit$settings$smooth$q %||% 2
  norms <- vapply(fit$factors, function(factor) apply(factor, 2, lp, q), numeric(2))
  expect_close(norms[free, ], rep(1, 3 * sum(free)), 1e-12)
  expect_true(all(
    identical(class(fit), c("nonneg_ntf_masked", "nonneg_tensor", "nonneg_fit")),
    rapply(unclass(fit), is.atomic), unlist(fit$factors) >= 0, diff(fit$lambda[free]) <= 0,
    identical(lapply(fit$factors, rownames), dimnames(counts)),
    identical(dimnames(residuals(fit, input$x)), dimnames(counts))
  ))
})

for_each_tensor_case("predict() agrees with the fit", function(method, input, fit) {
  expect_close(predict(fit, input$x, input$weights), coef(fit), 1e-6)
  some <- c(7, 2)
  weights <- if (!is.null(input$weights)) take(input$weights, 1, some)
  expect_close(predict(fit, take(input$x, 1, some), weights), coef(fit)[some, ], 1e-6)
})

for_each_method("units do not matter", function(method, fits) {
  for (unit in c(1e-100, 1e100)) {
    fit <- tensor_fit(method, unit * tensor_inputs$missing$x)
    expect_close(fitted(fit) / unit, fitted(fits$missing), 3e-3)
    expect_close(unlist(fit$factors), unlist(fits$missing$factors), 1e-2)
  }
})

for_each_method("degenerate tensors fit", function(method, fits) {
  degenerate <- list(
    zeros = 0 * counts, constant = 0 * counts + 3,
    zero_slices = counts * (slice.index(counts, 3) > 2),
    one_entry = replace(0 * counts, 1, 5), one_site = counts[1, , , drop = FALSE],
    one_hour = counts[, , 1, drop = FALSE], one_cell = counts[1, 1, 1, drop = FALSE],
    duplicates = counts[c(1, 2, 1, 2), , ]
  )
  for (name in names(degenerate)) {
    fit <- tensor_fit(method, degenerate[[name]], 4, control = list(tol = 0, max_iter = 5))
    numbers <- unlist(fit[c("factors", "lambda", "objective", "relative_error")])
    expect_true(all(is.finite(numbers), dim(fitted(fit)) == dim(degenerate[[name]])), label = name)
  }
  expect_true(tensor_fit(method, 0 * counts)$converged)
})

for_each_method("a limit is reported, and convergence is no stall", function(method, fits) {
  stop_at <- function(..., tol = 1e-12) tensor_fit(method, counts, control = list(..., tol = tol))
  expect_warning(fit <- stop_at(max_iter = 1), "max_iter", class = "nonneg_unconverged")
  expect_false(fit$converged)
  expect_warning(stop_at(max_time = 0), "max_time", class = "nonneg_unconverged")
  expect_identical(expect_silent(stop_at(max_iter = 7, tol = 0))$trace$iteration, 1:7)
  further <- seeded_ntf(counts, init = fits$fixed, control = list(tol = 0, max_iter = 100))
  expect_close(further$objective, fits$fixed$objective, 1e-3)
  expect_identical(further$factors$day[, "known"], tensor_inputs$fixed$fixed$day[, 1])
})

for_each_method("an interrupt ends a fit that would go on for hours", function(method, fits) {
  endless <- list(tol = 0, max_iter = .Machine$integer.max, max_time = 20)
  fit <- function(...) tensor_fit(method, counts, ...)
  expect_error(with_time_limit(0.05, fit(starts = 2, control = endless)), "limit")
  expect_identical(timeless(fit()), timeless(fits$complete))
})

test_that("a seed repeats a tensor fit to the bit at any number of threads", {
  x <- planted_tensor(c(site = 70, day = 50, hour = 40), 4)
  for (missing in c(0, 0.3, 0.95)) {
    for (method in c("cd", "smooth", "wopt")) {
      fits <- lapply(1:2, function(threads) {
        timeless(tensor_fit(method, hide(x, missing), 4, control = c(few_steps, threads = threads)))
      })
      expect_true(identical(fits[[1]], fits[[2]]), label = paste(method, missing))
    }
  }
  after_one_draw <- withr::with_seed(1, stats::runif(2)[2])
  withr::local_seed(1)
  fit <- ntf_masked(counts, 2, smooth = smooth_penalty(3, "holdout"), starts = 3)
  expect_identical(stats::runif(1), after_one_draw)
  expect_identical(fit$objective, min(fit$starts))
})

test_that("a slice that was never observed is unidentified, unless it has neighbours", {
  x <- counts
  x[2, , ] <- x[, , 5] <- NA
  warnings <- capture_warnings(fit <- seeded_ntf(x))
  expect_length(warnings, 1)
  expect_match(warnings, "site \"s2\"; hour \"h5\"")
  expect_identical(fit$unidentified, list(site = c(s2 = 2L), day = integer(), hour = c(h5 = 5L)))
  expect_true(all(fit$factors$site[2, ] == 0))
  expect_identical(is.na(fitted(fit)), is.na(x))
  expect_identical(impute(fit, x), x)
  expect_identical(which(is.na(rowSums(predict(fit, x)))), c(s2 = 2L))

  fit <- seeded_ntf(x[-2, , ], smooth = smooth_penalty("hour"))
  expect_close(impute(fit, x[-2, , ])[, , 5], counts[-2, , 5], 0.5)
})

test_that("bad input to ntf_masked() is refused by name", {
  expect_refusal(ntf_masked(counts), "`rank` is required")
  expect_refusal(ntf_masked(replace(counts, 1, Inf), 2), "`x` must .* Inf")
  expect_refusal(ntf_masked(counts * NA, 2), "at least one observed")
  expect_refusal(ntf_masked(1:5, 1), "two or more modes")
  expect_refusal(ntf_masked(data.frame(a = 1:2, note = "a"), 1), "`x` must .* \"note\"")
  expect_refusal(ntf_masked(counts, 0), "`rank` must .* not 0")
  expect_refusal(ntf_masked(counts, 2.5), "`rank` must .* not 2.5")
  expect_refusal(ntf_masked(counts, 1e7), "memory")
  expect_refusal(ntf_masked(counts, 2, mask = counts[, , 1] > 0), "`mask` must be 9 x 8 x 10")
  expect_refusal(ntf_masked(counts, 2, weights = -counts), "`weights` must")
  expect_refusal(ntf_masked(counts, 2, smooth = "hour"), "`smooth` must")
  expect_refusal(ntf_masked(counts, 2, smooth = smooth_penalty("week")), "mode \"week\"")
  expect_refusal(ntf_masked(counts, 2, solver = "mu"), "`solver` must")
  expect_refusal(ntf_masked(counts, 2, smooth = bounded(1), solver = "wopt"), "takes no")
  expect_refusal(ntf_masked(counts, 2, smooth = bounded(1, p = 3), solver = "cd"), "not \\(3, 3\\)")
  expect_refusal(ntf_masked(counts, 2, init = list(day = matrix(1, 8, 3))), "2 components, not 3")
  expect_refusal(ntf_masked(counts, 1, fixed = list(day = matrix(1, 8, 2))), "`rank` must count")
  expect_refusal(ntf_masked(counts, 1, fixed = list(day = -counts[1, , 1])), "`fixed")
  expect_refusal(ntf_masked(counts, 1, fixed = list(day = counts[1, -1, 1])), "lacks .* \"d1\"")
  expect_error(ntf_masked(counts, 2, maxit = 10), "maxit")
  expect_silent(seeded_ntf(replace(counts, 1, -1)))
  expect_warning(seeded_ntf(replace(counts, 1, -sum(counts))), class = "nonneg_negative")

  altered <- tensor_cases$cd$complete
  altered$factors$day <- altered$factors$day[, 1]
  expect_refusal(predict(altered, counts), "altered")
})

for_each_method("printing and plotting leave the session as it was", function(method, fits) {
  withr::local_pdf(NULL)
  state <- function() list(options(), graphics::par("mar", "mfrow", "oma", "las", "cex", "xpd"))
  before <- state()
  expect_output(print(summary(fits$entries, tensor_inputs$entries$x)), "site \\(9\\)")
  expect_silent(plot(fits$entries))
  expect_true(identical(state(), before))
})

test_that("tensor fits work in a new process, and in a forked child", {
  skip_on_cran()
  use <- function(fit, x) {
    loadNamespace("nonneg")
    list(utils::capture.output(fit)[1], stats::residuals(fit, x), stats::predict(fit, x))
  }
  fits <- lapply(tensor_cases, `[[`, "missing")
  expected <- lapply(fits, use, counts)
  expect_identical(in_new_process(lapply, fits, without_environment(use), counts), expected)

  skip_on_os("windows")
  fit <- function(seed) seeded_ntf(counts, control = list(threads = 2), seed = seed)$factors
  expected <- lapply(1:2, fit)
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), expected)
})
