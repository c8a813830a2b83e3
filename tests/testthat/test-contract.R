# What every fitting function promises, tested on each row of the table in helper-contract.R.

few <- list(tol = 0, max_iter = 5)
predicts <- function(row) row$predicts

# Inputs --------------------------------------------------------------------------------------

for_each_row("dense forms give the same fit to the bit", function(row) {
  x <- unname(contract_data(row))
  factors <- function(x) {
    lapply(contract_fit(row, x, samples = "columns", control = few)[c("w", "h")], unname)
  }
  expected <- factors(x)
  forms <- list(
    integer = array(as.integer(x), dim(x)), frame = as.data.frame(x), table = as.table(x),
    dense = Matrix::Matrix(x, sparse = FALSE)
  )
  for (form in names(forms)) expect_identical(factors(forms[[form]]), expected, label = form)
  flags <- x > min(x) | all(x > 0)
  expect_identical(factors(flags), factors(flags + 0))
})

for_each_row("sparse forms give the dense fit", input = "sparse", function(row) {
  x <- contract_data(row)
  expected <- contract_case(row, "sparse")$fit
  expect_close(fitted(expected), fitted(contract_case(row, "dense")$fit), row$tolerance)
  stored_zeros <- as_sparse(x * 0 + 1)
  stored_zeros@x <- as.vector(x)
  expect_close(fitted(contract_fit(row, stored_zeros)), fitted(expected), row$tolerance)

  factors <- function(x) contract_fit(row, x, control = few)[c("w", "h")]
  expected <- factors(as_sparse(x))
  for (form in c("TsparseMatrix", "RsparseMatrix")) {
    expect_identical(factors(methods::as(as_sparse(x), form)), expected, label = form)
  }
  skip_if_not_installed("slam")
  expect_identical(factors(slam::as.simple_triplet_matrix(x)), expected)
})

for_each_row("samples in rows give the transposed fit", function(row) {
  fit <- contract_fit(row, t(contract_data(row)), samples = "rows")
  expected <- contract_case(row, "dense")$fit
  expect_close(t(fitted(fit)), fitted(expected), row$tolerance)
  expect_close(t(coef(fit)), coef(expected), 10 * row$tolerance)
})

for_each_row("entries give the fit of a matrix with gaps", input = "entries", function(row) {
  expected <- fitted(contract_case(row, "missing")$fit)
  expect_close(fitted(contract_case(row, "entries")$fit), expected, 10 * row$tolerance)
  sparse <- as_sparse(contract_case(row, "missing")$x)
  expect_close(fitted(contract_fit(row, sparse)), expected, 10 * row$tolerance)
})

for_each_case("the caller's objects are untouched", function(row, case) {
  fresh <- lapply(contract_inputs, function(make) make(contract_data(row)))
  expect_true(any(vapply(fresh, identical, NA, case$arguments)))
})

# Names ---------------------------------------------------------------------------------------

for_each_case("names reach every output", function(row, case) {
  labels <- dimnames(case$x)
  expect_true(identical(list(rownames(case$fit$w), colnames(case$fit$h)), unname(labels)))
  expect_true(identical(dimnames(fitted(case$fit)), labels))
  expect_true(identical(dimnames(residuals(case$fit, case$x)), labels))
})

for_each_row("predict() matches features by name", when = predicts, function(row) {
  x <- contract_data(row)
  fit <- contract_case(row, "dense")$fit
  scores <- predict(fit, x)
  expect_identical(dimnames(scores), dimnames(coef(fit)))
  expect_identical(predict(fit, x[rev(rownames(x)), ]), scores)
  expect_refusal(predict(fit, x[-2, ]), "lacks 1 feature: \"f2\"")

  rownames(x) <- rep_len(c("a", "b"), nrow(x))
  expect_identical(predict(contract_fit(row, x), x), scores)
})

for_each_row("fixed components are matched by name, and kept", input = "fixed", function(row) {
  case <- contract_case(row, "fixed")
  known <- case$fixed$w
  expect_identical(case$fit$w[, "known"], known[, 1])
  expect_identical(colnames(case$fit$w)[1], "known")
  reversed <- list(w = known[rev(rownames(known)), , drop = FALSE])
  expect_identical(contract_fit(row, case$x, fixed = reversed)$h, case$fit$h)
  expect_refusal(contract_fit(row, case$x, fixed = list(w = known[-1, ])), "lacks .* \"f1\"")
})

# Units ---------------------------------------------------------------------------------------

for_each_case("units do not matter", when = function(row) row$units, function(row, case) {
  for (unit in c(1e-100, 1e100)) {
    arguments <- case$arguments
    arguments$x <- if (is_entries(case$x)) as_entries(unit * as.array(case$x)) else unit * case$x
    fit <- do.call(contract_fit, c(list(row), arguments))
    expect_close(fitted(fit) / unit, fitted(case$fit), 10 * row$tolerance)
    expect_close(unit_columns(fit$w), unit_columns(case$fit$w), 30 * row$tolerance)
  }
})

# Degenerate data -----------------------------------------------------------------------------

for_each_row("degenerate data fits", function(row) {
  x <- planted_counts()
  degenerate <- list(
    zero_rows = list(x * (row(x) > 2), 3), zero_columns = list(x * (col(x) > 2), 3),
    zeros = list(0 * x, 2), constant = list(0 * x + 3, 2), duplicates = list(x[, c(1:3, 1:3)], 4),
    one_row = list(x[1, , drop = FALSE], 1), one_column = list(x[, 1, drop = FALSE], 1),
    one_cell = list(x[1, 1, drop = FALSE], 1), one_entry = list(replace(0 * x, 1, 5), 3),
    rank_one = list(outer(1:6, 1:5), 5)
  )
  for (name in names(degenerate)) {
    for (input in intersect(c("dense", "sparse"), row$inputs)) {
      x <- contract_inputs[[input]](row$prepare(degenerate[[name]][[1]]))$x
      rank <- row$rank(degenerate[[name]][[2]])
      fit <- contract_fit(row, x, rank = rank, control = list(tol = 0, max_iter = 30))
      numbers <- unlist(fit[c("w", "h", "objective", "relative_error")])
      shaped <- all(c(dim(fit$w), dim(fit$h)) == c(nrow(x), rep_len(rank, 2), ncol(x)))
      expect_true(shaped && all(is.finite(numbers)), label = paste(name, input))
    }
  }
})

for_each_row("a matrix of zeros is fitted exactly", function(row) {
  x <- row$prepare(matrix(0, 5, 4))
  fit <- contract_fit(row, x, rank = row$rank(2))
  expect_true(fit$converged)
  expect_lte(fit$relative_error, if (all(x == 0)) 0 else 1e-5)
  expect_close(fitted(fit), x, 1e-5)
})

for_each_row("what was never observed is unidentified", input = "missing", function(row) {
  x <- contract_data(row)
  x[2, ] <- NA
  x[, 5] <- NA
  warnings <- capture_warnings(fit <- contract_fit(row, x))
  expect_length(warnings, 1)
  expect_match(warnings, "1 row and 1 column")
  expect_identical(fit$unidentified, list(rows = c(f2 = 2L), columns = c(s5 = 5L)))
  expect_true(all(c(fit$w[2, ], fit$h[, 5]) == 0))
  expect_identical(is.na(fitted(fit)), is.na(x))
  expect_identical(impute(fit, x), x)
  expect_identical(which(is.na(colSums(predict(fit, x)))), c(s5 = 5L))
})

# Bad input -----------------------------------------------------------------------------------

for_each_row("bad input is refused by name", function(row) {
  x <- contract_data(row)
  expect_refusal(contract_fit(row, replace(x, 1, Inf)), "`x` must .* Inf")
  expect_refusal(contract_fit(row, data.frame(x, note = "a")), "`x` must .* \"note\"")
  expect_refusal(contract_fit(row, array(1, c(4, 4, 4))), "`x` must .* 4 x 4 x 4")
  expect_refusal(contract_fit(row, x, rank = row$rank(0)), "`rank` must .* not 0")
  expect_refusal(contract_fit(row, x, rank = row$rank(2.5)), "`rank` must .* not 2.5")
  expect_refusal(contract_fit(row, x, rank = row$rank(99)), "`rank` must .* not 99")
  expect_refusal(contract_fit(row, x, starts = 0), "`starts` must .* not 0")
  expect_error(contract_fit(row, x, maxit = 10), "maxit")
  if (!"missing" %in% row$inputs) expect_refusal(contract_fit(row, replace(x, 1, NA)), "`x`")
})

for_each_row("negative entries are fitted, warned of or refused", function(row) {
  x <- contract_data(row)
  slightly <- replace(x, 1, -1)
  mostly <- replace(x, 1, -sqrt(sum(x^2)))
  if (row$negative == "error") return(expect_refusal(contract_fit(row, slightly), "`x` must"))
  expect_silent(contract_fit(row, slightly, control = few))
  if (row$negative == "fit") return(expect_silent(contract_fit(row, mostly, control = few)))
  expect_warning(contract_fit(row, mostly, control = few), "snmf", class = "nonneg_negative")
})

# True numbers --------------------------------------------------------------------------------

for_each_case("the numbers belong to the returned factors", function(row, case) {
  fit <- case$fit
  x <- as_dense(case$x)
  y <- row$product(fit, x)
  weights <- naive_weights(x, case$weights)
  loss <- naive_loss(x, y, fit$settings$loss, case$weights)
  expect_true(fit$converged)
  expect_close(fitted(fit), y, 1e-12)
  expect_close(fit$loss_value, loss, 1e-9)
  expect_close(fit$objective, loss + row$penalty(fit, x, case$weights), 1e-9)
  squares <- c(weighted_sum((x - y)^2, weights), weighted_sum(x^2, weights))
  expect_close(fit$relative_error, sqrt(squares[1] / squares[2]), 1e-9)
  expect_close(fit$trace[fit$iterations, "objective"], fit$objective, 0)
})

for_each_case("a fit is a plain list of scaled and ordered components", function(row, case) {
  fit <- case$fit
  expect_true(identical(class(fit)[-1], c("nonneg_matrix", "nonneg_fit")))
  expect_true(all(rapply(unclass(fit), is.atomic)))
  expect_true(min(fit$h, if (row$negative != "fit") fit$w) >= 0)
  if (row$scaling == "own") return()
  size <- if (row$scaling == "sum") colSums else function(x) sqrt(colSums(x^2))
  free <- colnames(fit$w) != "known"
  expect_close(size(fit$w)[free], rep(1, sum(free)), 1e-12)
  expect_false(is.unsorted(rev(size(t(fit$h))[free])))
})

for_each_row("values of weight 0 have no effect", input = "weights", function(row) {
  case <- contract_case(row, "weights")
  for (value in c(-1e12, NA)) {
    fit <- contract_fit(row, replace(case$x, case$weights == 0, value), weights = case$weights)
    expect_identical(timeless(fit), timeless(case$fit))
  }
})

for_each_row("a fit that hits a limit says so", function(row) {
  x <- contract_data(row)
  stop_at <- function(..., tol = 1e-12) contract_fit(row, x, control = list(..., tol = tol))
  expect_warning(fit <- stop_at(max_iter = 1), "max_iter", class = "nonneg_unconverged")
  expect_false(fit$converged)
  expect_close(fit$loss_value, naive_loss(x, row$product(fit, x), fit$settings$loss), 1e-9)
  expect_warning(fit <- stop_at(max_time = 0), "max_time", class = "nonneg_unconverged")
  expect_false(fit$converged)
  expect_silent(fit <- stop_at(max_iter = 7, tol = 0))
  expect_identical(fit$trace$iteration, 1:7)
})

for_each_row("convergence is no stall: going on gains little", function(row) {
  case <- contract_case(row, "dense")
  further <- contract_fit(row, case$x, init = case$fit, control = list(tol = 0, max_iter = 200))
  expect_close(further$objective, case$fit$objective, 10 * row$tolerance)
})

# predict() -----------------------------------------------------------------------------------

for_each_case("predict() agrees with the fit", when = predicts, function(row, case) {
  scores <- predict(case$fit, case$x, case$weights)
  expect_close(scores, coef(case$fit), 1e-5)
  some <- c(7, 2)
  weights <- if (!is.null(case$weights)) case$weights[, some]
  expect_close(predict(case$fit, take(case$x, 2, some), weights), scores[, some], 1e-5)
})

for_each_row("predict() is refused", when = Negate(predicts), function(row) {
  case <- contract_case(row, "dense")
  expect_refusal(predict(case$fit, case$x), NULL)
})

# Reproducibility -----------------------------------------------------------------------------

for_each_row("a seed repeats a fit to the bit at any number of threads", function(row) {
  x <- contract_data(row, 260, 230)
  for (input in intersect(c("sparse", "starts", "weights"), row$inputs)) {
    fits <- lapply(1:2, function(threads) {
      control <- list(tol = 0, max_iter = 2, threads = threads)
      arguments <- c(contract_inputs[[input]](x), list(rank = row$rank(6), control = control))
      timeless(do.call(contract_fit, c(list(row), arguments)))
    })
    expect_true(identical(fits[[1]], fits[[2]]), label = input)
  }
})

for_each_row("a call draws once from R's generator", input = "starts", function(row) {
  x <- contract_data(row)
  after_one_draw <- withr::with_seed(1, stats::runif(2)[2])
  withr::local_seed(1)
  fit <- contract_fit(row, x, starts = 3, control = few, seed = NULL)
  expect_identical(stats::runif(1), after_one_draw)
  expect_length(fit$starts, 3)
  expect_identical(fit$objective, min(fit$starts))
})

# A good guest --------------------------------------------------------------------------------

for_each_row("printing and plotting leave the session as it was", function(row) {
  case <- contract_case(row, "dense")
  withr::local_pdf(NULL)
  state <- function() list(options(), graphics::par("mar", "mfrow", "oma", "las", "cex", "xpd"))
  before <- state()
  expect_silent(contract_fit(row, case$x, control = few))
  expect_output(print(summary(case$fit, case$x)), "samples")
  expect_silent(plot(case$fit))
  expect_true(identical(state(), before))
})

test_that("every saved fit works in a new process with nothing attached", {
  skip_on_cran()
  rows <- contract_table()
  cases <- lapply(rows, function(row) {
    c(contract_case(row, "sparse")[c("x", "fit")], predicts = row$predicts)
  })
  use <- function(case) {
    loadNamespace("nonneg")
    list(
      utils::capture.output(case$fit)[1], stats::residuals(case$fit, case$x),
      if (case$predicts) stats::predict(case$fit, case$x)
    )
  }
  expect_identical(in_new_process(lapply, cases, without_environment(use)), lapply(cases, use))
})

test_that("every model fits in a forked child after a threaded fit", {
  skip_on_os("windows")
  fit <- function(row) {
    control <- list(tol = 0, max_iter = 2, threads = 2)
    contract_fit(row, contract_data(row, 260, 230), rank = row$rank(6), control = control)$h
  }
  rows <- contract_table()
  rows <- rows[!duplicated(vapply(rows, `[[`, "", "model"))]
  expected <- lapply(rows, fit)
  expect_identical(parallel::mclapply(rows, fit, mc.cores = 2), expected)
})

for_each_row("an interrupt ends a fit that would go on for hours", function(row) {
  x <- contract_data(row)
  endless <- list(tol = 0, max_iter = .Machine$integer.max, max_time = 20)
  expect_error(with_time_limit(0.05, contract_fit(row, x, starts = 2, control = endless)), "limit")
  expect_identical(timeless(contract_fit(row, x)), timeless(contract_case(row, "dense")$fit))
})
