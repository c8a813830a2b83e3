#' When a fit stops, and what it may use
#'
#' Every fitting function takes this as its `control`. An argument left as `NULL` takes the
#' default given on that function's help page.
#'
#' @param tol A number from 0 to 1. A fit has converged when its objective falls by less than this
#'   fraction in an iteration, averaged over the last ten and confirmed in double precision, or when
#'   it is exact: its relative error is below both `tol` and 1e-5. With `tol = 0` the fit runs
#'   `max_iter` iterations, and does not warn. A loose tolerance also spends less on the start.
#'   Under a beta-divergence, an objective that is a negligible `tol / 100` of the data's size (its
#'   sum, under KL) need only fall by less than `tol` of that amount.
#' @param max_iter A whole number: the most iterations for each start.
#' @param max_time A number of seconds, for the whole call. It is checked between iterations.
#' @param threads A whole number. The default is the option `nonneg.threads`, or else OpenMP's own.
#'   A forked process, as under [parallel::mclapply()], always uses one. The result is the same to
#'   the bit at any number.
#' @param progress `TRUE` or `FALSE`: whether work that takes over two seconds shows a progress bar.
#'   The default is [interactive()].
#' @param checkpoint The path of a file, for a long run of [nmf()], [snmf()] or [plsi()]. The best
#'   fit so far is saved there after the first iteration, then at intervals, and at the end. If the
#'   run is killed, the same call with `init = readRDS(path)` goes on from it. The file is replaced
#'   atomically, so it is always a whole fit. An interval is a second, or more if saving would
#'   otherwise take over a tenth of the time. The result is the same with and without checkpoints,
#'   but several `starts` run one after another.
#' @return A list of class `nonneg_control`.
#' @examples
#' fit <- nmf(volcano, 3, control = fit_control(tol = 1e-8, threads = 1))
#' fit$iterations
#' @export
fit_control <- function(tol = NULL, max_iter = NULL, max_time = NULL, threads = NULL,
                        progress = NULL, checkpoint = NULL) {
  structure(
    list(
      tol = if (!is.null(tol)) check_number(tol, "tol", 0, 1),
      max_iter = if (!is.null(max_iter)) check_count(max_iter, "max_iter"),
      max_time = if (!is.null(max_time)) check_number(max_time, "max_time", 0, finite = FALSE),
      threads = if (!is.null(threads)) check_count(threads, "threads"),
      progress = if (!is.null(progress)) check_flag(progress, "progress"),
      checkpoint = if (!is.null(checkpoint)) check_checkpoint(checkpoint)
    ),
    class = "nonneg_control"
  )
}

# With a model's defaults filled in.
resolve_control <- function(control, tol = 1e-5, max_iter = 10000L, checkpoints = FALSE) {
  if (!is.null(control) && !inherits(control, "nonneg_control")) {
    abort_argument("control", "made by `fit_control()`", control)
  }
  control <- recheck_control(control)
  if (!checkpoints && !is.null(control$checkpoint)) {
    abort("`checkpoint` can be used only in a call of `nmf()`, `snmf()` or `plsi()`.")
  }
  list(
    tol = control$tol %||% tol,
    max_iter = control$max_iter %||% max_iter,
    max_time = control$max_time %||% Inf,
    threads = resolve_threads(control$threads),
    progress = control$progress %||% interactive(),
    checkpoint = if (!is.null(control$checkpoint)) check_checkpoint(control$checkpoint),
    asked_threads = control$threads # other machines have defaults of their own
  )
}

# It is a plain list, which users edit.
recheck_control <- function(control) {
  unknown <- setdiff(names(control), names(formals(fit_control)))
  if (length(unknown) > 0) abort("`control` has no setting %s.", list_text(unknown, last = "or"))
  if (is.null(control) || is.function(control$progress)) return(control)
  do.call(fit_control, unclass(control))
}

# Calls run(report), where `report` is NULL or a function of the fraction done, for C++ to call.
# Work that is part of something larger has that one's `report` as its `progress`.
with_progress <- function(control, label, run) {
  if (is.function(control$progress)) return(run(control$progress))
  if (!control$progress) return(run(NULL))
  bar <- cli::cli_progress_bar(
    label,
    total = 100, auto_terminate = FALSE,
    format = "{cli::pb_name}{cli::pb_bar} {cli::pb_percent} {cli::pb_elapsed}"
  )
  run(function(done) cli::cli_progress_update(set = min(99, floor(100 * done)), id = bar))
}

warn_if_unconverged <- function(fit, control) {
  if (fit$converged || control$tol == 0) return(invisible())
  limit <- if (fit$iterations >= control$max_iter) "max_iter" else "max_time"
  warn(
    "The fit did not converge: it reached `%s` after %s. Go on from it with `init = fit`.",
    limit, count_of(fit$iterations, "iteration"),
    class = "nonneg_unconverged"
  )
}
