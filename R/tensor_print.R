#' Print and summarise a tensor fit
#'
#' Core consistency says how well the data, given the fit's factors, keeps to the CP model, in which
#' components do not interact. It is near 100 at a rank that the data supports, and falls steeply,
#' even below 0, once there are too many components. It is computed from the observed entries alone.
#'
#' @param x For `print()`, a fit from [ntf_masked()]. For `summary()`, optionally the data that was
#'   fitted, which adds the core consistency and the quartiles of the residuals.
#' @param object A fit from [ntf_masked()].
#' @param mask,weights Those that `x` was fitted with.
#' @param ... Not used.
#' @return `summary()` gives the list of [summary.nonneg_fit()], and `core_consistency`: in percent,
#'   or `NULL` without `x`. It is `NA` if the data does not determine the core, or if that has over
#'   2,500 cells (a rank above 13, for three modes).
#' @references Bro R, Kiers HAL (2003). A new efficient method for determining the number of
#'   components in PARAFAC models. *Journal of Chemometrics*, 17(5), 274-286.
#' @examples
#' x <- simulate_tensor(c(20, 20, 10), rank = 2, missing = 0.3)$x
#' summary(ntf_masked(x, 2), x)
#' @export
summary.nonneg_tensor <- function(object, x = NULL, mask = NULL, weights = NULL, ...) {
  check_no_dots(...)
  check_tensor_fit(object)
  entries <- if (!is.null(x)) input_entries(tensor_input(x, mask, weights))
  observed <- if (!is.null(x)) as_entries_of(entries)
  result <- summary.nonneg_fit(object, observed)
  if (!is.null(x)) {
    factors <- lapply(factors_for(object, observed), function(f) replace(f, is.na(f), 0))
    result$core_consistency <- core_consistency(factors, entries)
  }
  structure(result, class = c("nonneg_tensor_summary", class(result)))
}

#' @rdname summary.nonneg_tensor
#' @export
print.nonneg_tensor <- function(x, ...) {
  settings <- check_tensor_fit(x)$settings
  sizes <- format_count(vapply(x$factors, nrow, 0L))
  if (!is.null(names(x$factors))) sizes <- sprintf("%s (%s)", fit_modes(x), sizes)
  extras <- c(
    if (settings$ridge > 0) paste("ridge", number(settings$ridge, 2)),
    if (any(settings$fixed > 0)) count_of(max(settings$fixed), "fixed component"),
    if (any(x$lambda == 0)) count_of(sum(x$lambda == 0), "zero component")
  )
  lines <- c(
    paste0(
      paste(sizes, collapse = paste0(" ", cli::symbol$times, " ")),
      if (settings$observed < 1) paste0(", ", missing_text(settings$observed), " missing")
    ),
    paste("Relative error", number(x$relative_error)),
    paste0(
      "Objective ", number(x$objective, 6), if (length(extras) > 0) ", with ", toString(extras)
    ),
    penalty_line(x), constraint_lines(x$constraint), run_line(x)
  )
  cat(sprintf("Non-negative CP of rank %s", settings$rank), paste0("  ", lines), sep = "\n")
  invisible(x)
}

#' @export
print.nonneg_tensor_summary <- function(x, ...) {
  NextMethod()
  value <- x$core_consistency
  text <- if (is.null(value)) "needs the data, as in `summary(fit, x)`" else sprintf("%.1f", value)
  cat("\nCore consistency: ", text, "\n", sep = "")
  invisible(x)
}

# Never rounded up to 100%.
missing_text <- function(observed) {
  if (observed > 0.01) percent(1 - observed) else paste0(100 - signif(100 * observed, 2), "%")
}

penalty_line <- function(fit) {
  rules <- fit$settings$by_mode
  modes <- sprintf(
    "%s (strength %g%s)", fit_modes(fit), rules$strength, ifelse(rules$cyclic, ", cyclic", "")
  )[rules$strength > 0]
  if (length(modes) == 0) return(NULL)
  paste0("Smoothed along ", toString(modes), if (!is.null(fit$holdout)) ", chosen by hold-out")
}

constraint_lines <- function(constraint) {
  if (is.null(constraint)) return(NULL)
  maximum <- constraint$maximum
  head <- paste0(
    "Total variation bounded at complexity ", number(constraint$complexity),
    if (isTRUE(maximum$value < Inf)) {
      paste0(" (the maximum is ", if (!maximum$exact) "at least ", number(maximum$value), ")")
    }
  )
  active <- constraint$active
  if (!any(active)) return(c(head, "The bound is active on no column"))
  where <- vapply(which(rowSums(active) > 0), FUN.VALUE = "", function(mode) {
    sprintf("%s (%s)", rownames(active)[mode], toString(colnames(active)[active[mode, ]]))
  })
  c(
    head, paste("The bound is active in", toString(where)),
    "It may exclude the true factors there: consider `smooth_penalty()`"
  )
}
