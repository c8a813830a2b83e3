# Wrong arguments and damaged objects give errors, and never crash R.

x <- planted_counts(9, 8, 2)
cube <- hide(planted_tensor(c(site = 4, day = 3, hour = 5)), 0.1)
brief <- fit_control(tol = 0, max_iter = 3)
fit <- nmf(x, 2, control = brief)
tensor_fit <- ntf_masked(cube, 2, control = brief)

# A valid call of each function. A method is named as its generic would find it.
valid_calls <- list(
  admm_solver = list(), elastic_net = list(), fit_control = list(), genetic_init = list(),
  kmeans_init = list(), loss_beta = list(beta = 1), loss_lp = list(p = 1), ogm_solver = list(),
  pg_solver = list(), smooth_penalty = list(modes = 1), swarm_search = list(),
  tv_constraint = list(rho = 1),
  nmf = list(x = x, rank = 2, control = brief),
  snmf = list(x = x, rank = 2, control = brief),
  plsi = list(x = x, rank = 2, control = brief),
  convex_nmf = list(x = x, rank = 2, control = brief),
  orthogonal_nmf = list(x = x, rank = 2, control = brief),
  tri_nmf = list(x = x, rank = 2:3, control = brief),
  symmetric_nmf = list(x = crossprod(x), rank = 2, control = brief),
  binary_nmf = list(x = x > 50, rank = 2, control = brief),
  compare_features = list(x = x, rank = 2, control = brief),
  select_rank = list(x = x, ranks = 1:2, repeats = 2, control = brief),
  stability = list(x = x, rank = 2, runs = 2, control = brief),
  ntf_masked = list(x = cube, rank = 2, control = brief),
  semi_rank = list(x = x), wedderburn = list(x = x), nonneg_rank = list(x = diag(3), starts = 1),
  max_complexity = list(mask = !is.na(cube), rho = 1),
  as_tensor = list(data = as.data.frame.table(cube), formula = Freq ~ .),
  simulate_matrix = list(dim = c(5, 4)), simulate_tensor = list(dim = c(5, 4, 3)),
  cluster_scores = list(predicted = 1:2, truth = 1:2), clusters = list(fit = fit),
  impute = list(fit = fit, x = x), match_components = list(a = fit, b = fit),
  perplexity = list(fit = plsi(x, 2), newdata = x), top_features = list(fit = fit),
  coef.nonneg_matrix = list(object = fit), coef.nonneg_tensor = list(object = tensor_fit),
  fitted.nonneg_fit = list(object = fit), residuals.nonneg_fit = list(object = fit, x = x),
  predict.nonneg_matrix = list(object = fit, newdata = x),
  predict.nonneg_tensor = list(object = tensor_fit, newdata = cube),
  summary.nonneg_fit = list(object = fit), plot.nonneg_fit = list(x = fit)
)

junk <- alist(
  NULL, NA, NaN, Inf, -1, 0, 0.5, 1e300, TRUE, "a", NA_character_, c(1, 2), c("a", "b"), numeric(),
  list(), list(1), list(w = "a"), factor("a"), as.Date("2020-01-01"), 1i, as.raw(1), sum,
  matrix("a"), matrix(NA, 2, 2), matrix(0, 0, 2), array(1, c(2, 2, 2)), data.frame(),
  data.frame(a = I(list(1))), emptyenv(), y ~ z, Matrix::Diagonal(2)
)

# Some of the cases, or all of them in a campaign.
some_of <- function(cases, count) {
  if (nzchar(Sys.getenv("NONNEG_SEEDS"))) return(cases)
  withr::with_seed(1, sample(cases, min(count, length(cases))))
}

test_that("that table has every export, but for one that needs a cluster", {
  expect_identical(setdiff(getNamespaceExports("nonneg"), names(valid_calls)), "distribute")
})

for (name in names(valid_calls)) {
  test_that(paste("a wrong argument is refused with a classed error:", name), {
    withr::local_pdf(NULL)
    valid <- valid_calls[[name]]
    expect_null(fault_of(do.call(name, valid)))
    dispatched <- if (grepl(".", name, fixed = TRUE)) names(valid)[1]
    attempt <- function(arguments) fault_of(or_refusal(do.call(name, arguments, quote = TRUE)))
    faults <- list()
    for (argument in setdiff(names(formals(name)), c("...", dispatched))) {
      for (value in some_of(junk, 4)) {
        arguments <- replace(valid, argument, list(eval(value)))
        faults[[paste(argument, "=", deparse(value))]] <- attempt(arguments)
      }
    }
    expect_no_faults(faults)
  })
}

test_that("a malformed sparse matrix is refused", {
  sparse <- as_sparse(x)
  count <- length(sparse@x)
  damages <- list(
    i = replace(sparse@i, 1, -1L), i = replace(sparse@i, count, 9L), i = rev(sparse@i),
    i = replace(sparse@i, 2, NA), i = sparse@i[-1], i = sparse@i + 0, p = sparse@p[-1],
    p = rev(sparse@p), p = sparse@p + 1L, p = replace(sparse@p, 3, 1000L), x = sparse@x[-1],
    x = seq_len(count), x = NULL, Dim = c(2L, 8L), Dim = c(9L, 80L), Dim = 9L,
    Dimnames = list("a", NULL)
  )
  for (k in seq_along(damages)) {
    damaged <- sparse
    attr(damaged, names(damages)[k]) <- damages[[k]]
    expect_refusal(nmf(damaged, 2), "`x` is not a valid matrix")
    expect_refusal(nmf(x, 2, weights = damaged), "`weights` is not a valid matrix")
    expect_refusal(predict(fit, damaged), "`newdata` is not a valid matrix")
    expect_refusal(semi_rank(damaged), "`x` is not a valid matrix")
  }
  triplets <- list(i = c(1L, 5L), j = 1:2, v = c(1, 2), nrow = 2L, ncol = 2L)
  expect_refusal(nmf(structure(triplets, class = "simple_triplet_matrix"), 1), "not a valid matrix")
})

test_that("altered entries are refused", {
  entries <- as_entries(x)
  damages <- list(
    index = entries$index + 1L, index = entries$index - 1L, index = entries$index[-1, ],
    value = 1, dim = c(2L, 2L), dim = c(9L, NA), dim = 9L
  )
  for (k in seq_along(damages)) {
    damaged <- replace(entries, names(damages)[k], damages[k])
    expect_refusal(nmf(damaged, 2), "altered")
    expect_refusal(ntf_masked(damaged, 2), "altered")
  }
})

test_that("an edited `control` is checked again", {
  expect_identical(nmf(x, 2, control = replace(brief, "max_iter", 5))$iterations, 5L)
  expect_refusal(nmf(x, 2, control = replace(brief, "threads", 0)), "`threads` must")
  expect_refusal(nmf(x, 2, control = replace(brief, "max_iter", -1)), "`max_iter` must")
  expect_refusal(nmf(x, 2, control = replace(brief, "maxit", 5)), "\"maxit\"")
})

# The positions of all the parts of a nested list.
paths_in <- function(object) {
  if (!is.list(object) || is.data.frame(object)) return(list())
  do.call(c, lapply(seq_along(object), function(k) {
    c(list(k), lapply(paths_in(object[[k]]), function(path) c(k, path)))
  }))
}

edits <- list(
  removed = function(part) NULL, text = function(part) "a", missing = function(part) part * NA,
  negative = function(part) -1 - part, large = function(part) 1000 + part,
  short = function(part) if (is.matrix(part)) part[-1, , drop = FALSE] else part[-1],
  narrow = function(part) part[, -1, drop = FALSE], long = function(part) c(part, part)
)

for (file in dir(test_path("fixtures", "fits"), full.names = TRUE)) {
  test_that(paste("an edited fit gives a result or an error:", basename(file)), {
    saved <- readRDS(file)
    settings <- saved$fit$settings
    model <- settings$model
    uses <- list(
      function(fit) utils::capture.output(summary(fit, saved$x)),
      function(fit) do.call(predict, c(list(fit), saved$predict)),
      function(fit) do.call(model, list(saved$x, settings$rank, init = fit, control = brief))
    )
    attempt <- function(code) tryCatch(suppressWarnings(code), error = function(error) NULL)
    for (path in some_of(paths_in(saved$fit), 6)) {
      for (edit in edits) {
        edited <- unclass(saved$fit)
        attempt(edited[[path]] <- edit(edited[[path]]))
        class(edited) <- class(saved$fit)
        for (use in uses) attempt(use(edited))
      }
    }
    damaged <- saved$fit
    damaged[[1]] <- rapply(list(damaged[[1]]), function(part) part[, -1], how = "replace")[[1]]
    expect_refusal(fitted(damaged), "altered")
  })
}

test_that("the glue survives a garbage collection at every allocation", {
  skip_if_not(nzchar(Sys.getenv("NONNEG_TORTURE")), "NONNEG_TORTURE is not set; it takes minutes")
  glue <- ls(asNamespace("nonneg"), pattern = "^cpp_")
  for (name in glue) {
    suppressMessages(trace(
      name, quote(list(mget(ls()), gctorture(TRUE))), # the arguments are not the glue's work
      exit = quote(gctorture(FALSE)), print = FALSE, where = asNamespace("nonneg")
    ))
  }
  results <- function() {
    calls <- c(valid_calls, list(nmf = list(as_sparse(x), 2), nmf = list(as_entries(x), 2)))
    withr::with_seed(1, lapply(seq_along(calls), function(k) {
      utils::capture.output(print(suppressWarnings(do.call(names(calls)[k], calls[[k]]))))
    }))
  }
  withr::local_pdf(NULL)
  tortured <- results()
  suppressMessages(untrace(glue, where = asNamespace("nonneg")))
  expect_identical(tortured, results())
})
