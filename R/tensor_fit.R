# From what C++ returns to the fit that users see.

new_tensor_fit <- function(result, input, model, search, control) {
  fixed <- vapply(model$fixed, function(known) ncol(known) %||% 0L, 0L)
  parts <- arrange_tensor(result$factors, result$lambda, model, max(fixed))
  names <- component_names(model$rank, Find(Negate(is.null), lapply(model$fixed, colnames)))
  unidentified <- result$unidentified
  for (mode in seq_along(input$dim)) {
    labels <- input$dimnames[[mode]]
    dimnames(parts$factors[[mode]]) <- list(labels, names)
    slices <- unidentified[[mode]]
    if (length(slices) > 0) names(unidentified[[mode]]) <- labels[slices]
  }
  names(parts$factors) <- names(unidentified) <- names(input$dimnames)
  settings <- list(
    model = "ntf_masked", rank = model$rank, smooth = model$smooth, solver = search$solver,
    init = search$init, starts = search$starts, fixed = fixed, ridge = result$ridge,
    control = control[c("tol", "max_iter", "max_time")], observed = result$observed,
    weight_scale = result$weight_scale, by_mode = model[c("strength", "cyclic", "radius")]
  )
  fit <- c(
    list(factors = parts$factors, lambda = stats::setNames(parts$lambda, names)),
    result[c("objective", "loss_value", "relative_error")],
    run_fields(result$trace, result$seconds, result$converged, result$objectives),
    if (is_constraint(model$smooth)) {
      list(constraint = constraint_report(parts, model, fixed, input$modes))
    },
    if (!is.null(model$holdout)) model["holdout"],
    list(unidentified = unidentified, settings = settings, format = fit_format)
  )
  structure(fit, class = c("nonneg_ntf_masked", "nonneg_tensor", "nonneg_fit"))
}

# From columns of length 1 to the scale and the order that users see.
arrange_tensor <- function(factors, lambda, model, fixed_count) {
  constrained <- is_constraint(model$smooth)
  # Under the constraint even a component of size 0 has columns of length 1.
  shown <- constrained | lambda > 0
  for (mode in seq_along(factors)) {
    lengths <- rep(1, length(lambda))
    if (constrained) lengths <- reciprocal(apply(factors[[mode]], 2, lp_norm, model$q))
    factors[[mode]] <- scale_columns(factors[[mode]], lengths * shown)
    known <- model$fixed[[mode]]
    if (!is.null(known)) {
      factors[[mode]][, seq_len(ncol(known))] <- known
      lengths[seq_len(ncol(known))] <- column_lengths(known)
    }
    lambda <- lambda / lengths
  }
  order <- union(seq_len(fixed_count), order(lambda, decreasing = TRUE))
  list(factors = lapply(factors, `[`, , order, drop = FALSE), lambda = lambda[order])
}

lp_norm <- function(x, p) {
  largest <- max(abs(x), 0)
  if (largest == 0 || p == Inf) largest else largest * sum((abs(x) / largest)^p)^(1 / p)
}

constraint_report <- function(parts, model, fixed, modes) {
  at_bound <- function(factor, bound, known) {
    variation <- apply(factor, 2, function(column) lp_norm(diff(column), model$p))
    variation >= bound * (1 - 1e-3) & parts$lambda > 0 & seq_along(variation) > known
  }
  active <- do.call(rbind, Map(at_bound, parts$factors, model$radius, fixed))
  rownames(active) <- modes
  list(
    complexity = model$smooth$complexity, maximum = model$maximum,
    bound = stats::setNames(model$radius, modes), active = active
  )
}

warn_of_negative_cells <- function(share) {
  if (share <= 0.05) return(invisible())
  warn(
    "Negative entries hold %.0f%% of the sum of squares of `x`, and are taken for noise.",
    100 * share,
    class = "nonneg_negative"
  )
}

warn_of_empty_slices <- function(fit) {
  modes <- which(lengths(fit$unidentified) > 0)
  if (length(modes) == 0) return(invisible())
  slices <- vapply(modes, FUN.VALUE = "", function(mode) {
    side_text(fit_modes(fit)[mode], fit$unidentified[[mode]], rownames(fit$factors[[mode]]))
  })
  warn(
    paste(
      "Nothing is observed in %s, so the fit says nothing there. See `fit$unidentified`.",
      "If the mode is ordered, `smooth_penalty()` fills such slices from their neighbours."
    ),
    paste(slices, collapse = "; "),
    class = "nonneg_unidentified"
  )
}

fit_modes <- function(fit) mode_names(fit$factors, length(fit$factors))

# The factors, with the sizes multiplied into one mode.
with_sizes <- function(factors, lambda, mode = 1) {
  factors[[mode]] <- scale_columns(factors[[mode]], lambda)
  factors
}

#' @export
mode_factors.nonneg_tensor <- function(fit) { # nolint: object_name_linter.
  with_sizes(check_tensor_fit(fit)$factors, fit$lambda)
}

check_tensor_fit <- function(fit) {
  rank <- length(check_fit(fit)$lambda)
  is_factor <- function(x) is.matrix(x) && is.double(x) && ncol(x) == rank && all(is.finite(x))
  order <- length(fit$settings$fixed)
  if (length(fit$factors) != order || !all(vapply(fit$factors, is_factor, NA))) {
    abort("This fit was altered: it must have a finite matrix for each mode, to match `lambda`.")
  }
  fit
}
