#' Choose the rank by held-out error
#'
#' The error on the fitted data always falls with the rank. The error on data that the fit did not
#' see falls only while new components describe signal. This holds out part of `x`, fits each rank
#' to the rest, and measures the model's own loss on that part.
#'
#' @section The rule:
#' Within a repeat, all ranks are measured on the same part. The suggestion is the smallest rank
#' whose mean error exceeds the lowest by no more than the standard error of that difference. Errors
#' below those of an exact fit, with a residual of 0.1% of the data, count as equal.
#'
#' There is a warning, of class `nonneg_edge`, if the suggestion is the first or last of `ranks` and
#' the range could go further. In large real data the error often keeps falling slowly, as ever
#' finer structure is found. Then choose where the curve flattens, and check with [stability()].
#' If it leaps about, some components rest on a few huge values, as when least squares is used on
#' raw counts: use `loss = "kl"`, or take logs.
#'
#' @section What is held out:
#' \describe{
#'   \item{`"cells"`}{Cells, zeros included. The rows and the columns of a matrix are dealt at
#'     random into 50 groups, and the cells of some pairs of groups are held out; `holdout` is
#'     rounded to a multiple of 0.02. So a sparse matrix stays sparse, and a fit costs little more
#'     than on complete data. For a model that needs complete data, such as [convex_nmf()], the gaps
#'     are first filled by [nmf()] or [snmf()] at the same rank.}
#'   \item{`"counts"`}{A binomial fraction of each count, for complete whole counts under KL. This
#'     trusts the Poisson model, so it suggests more components if the counts vary more than that.}
#'   \item{`"auto"`}{`"counts"` if it applies and most cells are 0, and otherwise `"cells"`.}
#' }
#' Under KL and lower beta-divergences, each entry of the factors first gains a tenth of the
#' smallest count, so that no count is impossible.
#'
#' @param x Data in memory, in any form that `model` takes.
#' @param ranks Whole numbers: the ranks to try.
#' @param model One of the package's fitting functions, such as [nmf()], [snmf()], [plsi()] or
#'   [ntf_masked()], which is the default for an array of three or more modes.
#' @param ... Named arguments for `model`, such as `loss`, `weights` or `control`. The fits run in
#'   parallel, with `tol = 1e-4` unless `control` gives another.
#' @param repeats A whole number: how many times to hold out and fit. Small data needs more.
#' @param holdout A number from 0.01 to 0.5: the fraction held out each time.
#' @param by `"auto"`, `"cells"` or `"counts"`; see below.
#' @param fibres For a tensor, the name or number of a mode, to hold out whole fibres along it. If
#'   the real gaps are whole days of hourly readings, `fibres = "hour"` chooses the rank that fills
#'   such gaps best.
#' @return A list of class `nonneg_rank_selection`:
#' * `rank`: the suggestion.
#' * `table`: a data frame of each `rank`, its `error` (the mean loss in a held-out cell), and `se`,
#'   the standard error of its difference from the lowest error, which is `NA` for one repeat.
#' * `errors`: a matrix with a row for each rank and a column for each repeat.
#' * `settings`: the choices made.
#' @references
#' Wold S (1978). Cross-validatory estimation of the number of components in factor and principal
#' components models. *Technometrics*, 20(4), 397-405.
#'
#' Neufeld A, Gao LL, Popp J, Battle A, Witten D (2024). Inference after latent variable estimation
#' for single-cell RNA sequencing data. *Biostatistics*, 25(1), 270-287.
#' @seealso [stability()]
#' @examples
#' set.seed(1)
#' x <- simulate_matrix(c(100, 60), rank = 4)$x
#' choice <- select_rank(x, 2:7)
#' choice
#' plot(choice)
#'
#' cube <- simulate_tensor(c(site = 10, day = 15, hour = 24), rank = 2)$x
#' select_rank(cube, 1:3, model = ntf_masked, fibres = "hour")$rank
#' @export
select_rank <- function(x, ranks, model = nmf, ..., repeats = 3, holdout = 0.1, by = "auto",
                        fibres = NULL) {
  check_given(c("x", "ranks"), names(match.call()))
  recipe <- new_recipe(if (missing(model)) default_model(x) else model, list(...))
  recipe <- with_control(recipe, tol = recipe$arguments$control$tol %||% 1e-4)
  ranks <- check_ranks(ranks)
  repeats <- check_count(repeats, "repeats", max = 1e4)
  holdout <- check_number(holdout, "holdout", 0.01, 0.5)
  by <- check_choice(by, "by", c("auto", "cells", if (!recipe$tensor) "counts"))
  if (!is.null(fibres) && !recipe$tensor) abort("`fibres` needs `model = ntf_masked`.")

  # The largest go first, so that the threads finish together.
  plan <- if (recipe$tensor) {
    tensor_holdout(recipe, x, rev(ranks), holdout, fibres)
  } else {
    matrix_holdout(recipe, x, rev(ranks), holdout, by)
  }
  on.exit(close_jobs(list(plan)))
  errors <- run_trials(repeats, plan$stored, plan$prepare, recipe$control, "Choosing the rank")
  errors <- matrix(vapply(errors, rev, as.double(ranks)), length(ranks), dimnames = list(ranks))
  table <- error_table(ranks, errors)
  lowest <- max(min(table$error), plan$exact)
  rank <- ranks[table$error <= lowest + pmax(table$se, 0, na.rm = TRUE)][1]
  warn_if_at_edge(rank, ranks, plan$limits)
  settings <- list(
    model = recipe$name, loss = plan$loss, by = plan$by, holdout = plan$holdout, repeats = repeats
  )
  structure(
    list(rank = rank, table = table, errors = errors, settings = settings),
    class = "nonneg_rank_selection"
  )
}

check_ranks <- function(ranks) {
  if (!is.numeric(ranks) || length(ranks) == 0) abort_argument("ranks", "whole numbers", ranks)
  sort(unique(vapply(ranks, check_count, 0L, "ranks", USE.NAMES = FALSE)))
}

# The relative residual below which a fit counts as exact: the default ridge leaves about so much.
exact_residual <- 1e-3

matrix_holdout <- function(recipe, x, ranks, holdout, by) {
  recipe <- with_arguments(recipe, samples = resolve_samples(recipe$arguments$samples, x))
  jobs <- recipe_jobs(recipe, as_data(x), ranks)
  data <- jobs[[1]]$data
  loss <- jobs[[1]]$model$loss
  warn_if_negative(data, jobs[[1]]$model)
  if (by == "auto") {
    by <- if (data$nonzero < data$observed / 2 && is_thinnable(data, loss)) "counts" else "cells"
  } else if (by == "counts" && !is_thinnable(data, loss)) {
    abort("`by = \"counts\"` needs the \"kl\" loss, and whole counts without `NA` or `weights`.")
  }
  hold_out <- if (by == "counts") hold_out_counts else hold_out_cells
  list(
    prepare = function(i) hold_out(jobs, recipe, holdout), data = data,
    stored = data$stored + 4 * sum(data$dim) * sum(ranks), by = by, loss = loss$name,
    holdout = if (by == "counts") holdout else whole_groups(holdout) / group_count,
    exact = data$rms^loss$power * exact_residual^(if (loss$family == "lp") loss$power else 2),
    limits = c(max(1, ncol(jobs[[1]]$fixed)), min(data$dim))
  )
}

tensor_holdout <- function(recipe, x, ranks, holdout, fibres) {
  input <- recipe_tensor(recipe, x)
  if (length(fibres) > 1) abort_argument("fibres", "the name or the number of one mode", fibres)
  along <- if (!is.null(fibres)) match_modes(fibres, input$modes, "fibres")
  fixed <- tensor_fixed(recipe$arguments$fixed, min(ranks), input)
  list(
    prepare = function(i) hold_out_tensor(input, ranks, recipe, holdout, along),
    stored = length(input$value), loss = "frobenius", holdout = holdout,
    by = if (is.null(along)) "cells" else paste(input$modes[along], "fibres"),
    exact = mean(input$value[observed_cells(input)]^2) * exact_residual^2,
    limits = c(max(1, unlist(lapply(fixed, ncol))), Inf)
  )
}

error_table <- function(ranks, errors) {
  means <- unname(rowMeans(errors))
  unit <- max(means, .Machine$double.xmin)
  excess <- sweep(errors, 2, errors[which.min(means), ]) / unit
  se <- unit * unname(apply(excess, 1, stats::sd)) / sqrt(ncol(errors))
  data.frame(rank = ranks, error = means, se = se)
}

warn_if_at_edge <- function(rank, ranks, limits) {
  ends <- rank == range(ranks) & c(smallest = rank > limits[1], largest = rank < limits[2])
  if (!any(ends)) return(invisible())
  warn(
    "The suggested rank, %s, is the %s that was tried. Widen `ranks`, and plot the result.",
    rank, paste(names(ends)[ends], collapse = " and "),
    class = "nonneg_edge"
  )
}

#' @export
print.nonneg_rank_selection <- function(x, ...) {
  settings <- x$settings
  cat(sprintf(
    "Suggested rank for %s(): %s\n  %s loss on %s of the %s, %s\n\n", settings$model, x$rank,
    settings$loss, percent(settings$holdout), settings$by, count_of(settings$repeats, "repeat")
  ))
  table <- data.frame(
    rank = x$table$rank, error = format(x$table$error, digits = 5), se = signif(x$table$se, 2),
    ` ` = ifelse(x$table$rank == x$rank, "<-", ""), check.names = FALSE
  )
  print(table, row.names = FALSE)
  invisible(x)
}

#' Plot the held-out error of each rank
#'
#' The line is the mean over the repeats, and the grey lines are the repeats themselves. A bar is
#' one standard error of the difference from the lowest error, which the dashed line marks. The
#' ringed rank is the suggestion.
#'
#' @param x The result of [select_rank()].
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' plot(select_rank(simulate_matrix(rank = 3, noise = 0.3)$x, 1:8))
#' @export
plot.nonneg_rank_selection <- function(x, ...) {
  check_no_dots(...)
  table <- x$table
  chosen <- table$rank == x$rank
  colours <- group_colours(2)
  bars <- error_bars(x)
  with_panels(c(1, 1), {
    draw_frame(
      table$rank, c(bars$high, x$errors), "Rank", error_title(x),
      paste("Suggested rank:", x$rank),
      xaxt = "n", log = if (spans_a_decade(x$errors)) "y" else ""
    )
    graphics::axis(1, table$rank)
    graphics::matlines(table$rank, x$errors, col = "grey80", lty = 1)
    graphics::abline(h = min(table$error), lty = 2, col = "grey40")
    graphics::segments(table$rank, bars$low, y1 = bars$high, col = colours[1], lwd = 1.5)
    graphics::lines(table$rank, table$error, type = "o", pch = 16, col = colours[1], lwd = 2)
    graphics::points(x$rank, table$error[chosen], cex = 2.4, lwd = 2, col = colours[2], xpd = NA)
  })
  invisible(x)
}

error_bars <- function(x) {
  se <- pmax(x$table$se, 0, na.rm = TRUE)
  list(low = pmax(x$table$error - se, min(x$errors)), high = x$table$error + se)
}

error_title <- function(x) sprintf("Held-out error (%s)", x$settings$loss)

spans_a_decade <- function(values) min(values) > 0 && max(values) > 10 * min(values)
