#' What a fit holds
#'
#' Every fitting function returns a plain list, which holds nothing the size of the data, no pointer
#' and no environment. Save it with [saveRDS()]: later versions of the package will open it.
#'
#' A matrix model is always `x ~ w %*% h`. With samples in columns, `w` is the *basis* and `h` the
#' *scores*. With samples in rows, `w` holds the scores and `h` the basis.
#'
#' @section Fields:
#' \describe{
#'   \item{`w`, `h`}{The factors, with the names of `x`. Fixed components come first, as they were
#'     given. The others are ordered by their size, with zero components last. Basis vectors have
#'     length 1 (sum 1 under the KL loss), and the scores carry the scale.}
#'   \item{`objective`, `loss_value`}{The weighted sum of the loss over the observed entries, with
#'     and without the penalties.}
#'   \item{`relative_error`}{The weighted Frobenius norm of the residuals over that of `x`, whatever
#'     the loss. It is 0 for an `x` of zeros.}
#'   \item{`iterations`, `converged`}{See [fit_control()].}
#'   \item{`trace`}{A data frame of `iteration`, `objective` and `seconds`. Its last row is exact.
#'     Earlier ones may be single-precision estimates, or bounds taken within the iteration.}
#'   \item{`starts`}{The final objective of each start; `NaN` if it failed.}
#'   \item{`unidentified`}{The `rows` and `columns` of `x` in which nothing was observed. They are 0
#'     in their factor, and `NA` in what is computed from it.}
#'   \item{`settings`}{The choices made, with every constant that was derived from the data.}
#'   \item{`format`}{The number of this layout.}
#' }
#' @seealso [predict.nonneg_matrix()], [fitted.nonneg_fit()], [summary.nonneg_fit()],
#'   [plot.nonneg_fit()]
#' @name nonneg_fit
NULL

fit_format <- 1L

new_matrix_fit <- function(result, job) {
  data <- job$data
  result <- (job$model$arrange %||% arrange_components)(result, job)
  fit <- c(
    result[intersect(c("w", "s", "h", "mixing"), names(result))],
    result[c("objective", "loss_value", "relative_error")],
    run_fields(result$trace, result$seconds, result$converged, result$objectives),
    if (job$model$name == "snmf") svd_fields(result),
    list(
      unidentified = unidentified_items(data, job$fixed, job$order$rank),
      settings = fit_settings(result, job),
      format = fit_format
    )
  )
  class(fit) <- c(paste0("nonneg_", job$model$name), "nonneg_matrix", "nonneg_fit")
  if (is.null(job$model$extend)) fit else job$model$extend(fit, data)
}

run_fields <- function(objective, seconds, converged, starts) {
  trace <- list(iteration = seq_along(objective), objective = objective, seconds = seconds)
  trace <- structure(trace, class = "data.frame", row.names = c(NA, -length(objective)))
  list(iterations = length(objective), converged = converged, trace = trace, starts = starts)
}

# An estimate is a little too high, and may even exceed the fit's own error.
svd_fields <- function(result) {
  list(
    svd_error = min(result$svd_error, result$relative_error),
    svd_exact = if (is.na(result$svd_error)) NA else result$svd_exact
  )
}

# From basis vectors of length 1, in the engine's order, to the `w` and `h` that users see.
arrange_components <- function(result, job) {
  rank <- job$order$rank
  free <- seq_len(rank) > (ncol(job$fixed) %||% 0)
  by_mass <- is_kl(job$model$loss)
  lengths <- if (by_mass) reciprocal(colSums(result$basis)) else rep(1, rank)
  if (!all(free)) lengths[!free] <- column_lengths(job$fixed)
  sizes <- (if (by_mass) colSums else cpp_column_lengths)(result$scores) * reciprocal(lengths)
  order <- order(free, -sizes * free, method = "radix")

  scales <- list(basis = lengths * (sizes > 0), scores = reciprocal(lengths))
  if (!all(free)) {
    result$basis[, !free] <- job$fixed
    scales$basis[!free] <- 1
  }
  names <- list(component_names(rank, colnames(job$fixed)))
  labels <- job$data$dimnames %||% list(NULL, NULL)
  roles <- c("basis", "scores")[job$data$modes]
  w <- cpp_arrange(result[[roles[1]]], order, scales[[roles[1]]], FALSE)
  h <- cpp_arrange(result[[roles[2]]], order, scales[[roles[2]]], TRUE)
  dimnames(w) <- c(labels[1], names)
  dimnames(h) <- c(names, labels[2])
  result[c("w", "h", "squares", "absolutes")] <-
    list(w, h, result$squares[order], result$absolutes[order])
  result
}

component_names <- function(rank, known = NULL) {
  names <- paste0("comp", seq_len(rank))
  if (is.null(known)) return(names)
  named <- which(!is.na(known) & nzchar(known))
  names[named] <- known[named]
  make.unique(names)
}

# A feature that was never observed is still known if all the components are.
unidentified_items <- function(data, fixed, rank) {
  features <- if (identical(ncol(fixed), rank)) integer() else data$unobserved_features
  items <- list(features, data$unobserved_samples)[data$modes]
  for (mode in which(lengths(items) > 0)) {
    names(items[[mode]]) <- data$dimnames[[mode]][items[[mode]]]
  }
  list(rows = items[[1]], columns = items[[2]])
}

fit_settings <- function(result, job) {
  order <- job$order
  data <- job$data
  units <- data$rms^(order$loss$power - 2)
  observed <- data$observed / prod(data$dim)
  list(
    model = job$model$name, samples = data$samples, rank = order$rank, loss = order$loss,
    solver = order$solver, init = order$start$name, starts = order$starts, swarm = order$swarm,
    fixed = ncol(job$fixed) %||% 0L, ridge = result$ridge, penalty = job$penalty,
    control = order$control[c("tol", "max_iter", "max_time")], observed = observed, units = units,
    l1_scale = c(basis = units, scores = units) * result$l1_scale, l2_scale = observed * units,
    smoothing = if (order$loss$family == "lp") result$smoothing,
    scoring = c(
      data[c("scale", "weight_scale")],
      result[intersect(c("squares", "absolutes", "order"), names(result))]
    )
  )
}

warn_if_unidentified <- function(fit) {
  counts <- lengths(fit$unidentified)
  if (sum(counts) == 0) return(invisible())
  warn(
    "Nothing is observed in %s of `x`, so the fit says nothing there. See `fit$unidentified`.",
    paste(mapply(count_of, counts, c("row", "column"))[counts > 0], collapse = " and "),
    class = "nonneg_unidentified"
  )
}

samples_in_rows <- function(fit) identical(fit$settings$samples, "rows")

# Both have a column for each component, whichever way the samples lie.
basis_of <- function(fit) if (samples_in_rows(fit)) t(fit$h) else fit$w
scores_of <- function(fit) if (samples_in_rows(fit)) fit$w else t(fit$h)

# Such scores, turned the way that the fit holds its own.
as_held <- function(scores, fit) if (samples_in_rows(fit)) scores else t(scores)

check_fit <- function(fit) {
  if (!isTRUE(fit$format <= fit_format)) {
    abort("This fit was altered, or saved by a newer version of nonneg.")
  }
  if (inherits(fit, "nonneg_matrix") && !factors_conform(fit)) {
    abort("This fit was altered: its `w` and `h` must be finite matrices that can be multiplied.")
  }
  fit
}

factors_conform <- function(fit) {
  is_factor <- function(x) is.matrix(x) && is.double(x) && length(x) > 0 && all_finite(x)
  middle <- dim(fit[["s"]]) %||% rep(ncol(fit[["w"]]), 2)
  is_factor(fit[["w"]]) && is_factor(fit[["h"]]) && identical(c(ncol(fit$w), nrow(fit$h)), middle)
}
