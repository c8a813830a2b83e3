#' Print and summarise a matrix fit
#'
#' @param x For `print()`, a matrix [fit][nonneg_fit]. For `summary()`, optionally the data that was
#'   fitted, which adds the quartiles of the residuals.
#' @param object A matrix [fit][nonneg_fit].
#' @param ... Not used.
#' @return `summary()` gives a list with the `fit`, the `residuals`' quartiles or `NULL`, and
#'   `components`, a data frame with a row for each component: its `share` of the components' total
#'   size (squared length, or mass under the KL loss), and the fractions of zeros in its `basis`
#'   vector and its `scores`.
#' @examples
#' summary(nmf(volcano, 3), volcano)
#' @export
summary.nonneg_matrix <- function(object, x = NULL, ...) {
  check_no_dots(...)
  basis <- basis_of(check_fit(object))
  scores <- scores_of(object)
  components <- data.frame(
    share = component_shares(object),
    basis_zeros = colMeans(basis == 0),
    score_zeros = colMeans(scores == 0),
    row.names = colnames(basis)
  )
  residuals <- if (!is.null(x)) stats::residuals(object, x)
  if (is_entries(residuals)) residuals <- residuals$value
  quartiles <- if (!is.null(x)) stats::quantile(residuals, na.rm = TRUE)
  structure(
    list(fit = object, components = components, residuals = quartiles),
    class = "nonneg_summary"
  )
}

component_shares <- function(fit) {
  size <- if (is_kl(fit$settings$loss)) colSums else column_lengths
  sizes <- size(basis_of(fit)) * size(scores_of(fit))
  sizes <- (sizes * reciprocal(max(sizes)))^(if (is_kl(fit$settings$loss)) 1 else 2)
  sizes * reciprocal(sum(sizes))
}

#' @rdname summary.nonneg_matrix
#' @export
print.nonneg_matrix <- function(x, ...) {
  cat(fit_title(check_fit(x)), paste0("  ", c(shape_line(x), fit_lines(x), run_line(x))), sep = "\n")
  invisible(x)
}

#' @export
print.nonneg_summary <- function(x, ...) {
  print(x$fit)
  cat("\nComponents:\n")
  print(round(x$components, 3))
  if (!is.null(x$residuals)) {
    cat("\nResiduals:\n")
    print(signif(x$residuals, 4))
  }
  invisible(x)
}

model_titles <- c(nmf = "NMF", snmf = "Semi-NMF", plsi = "PLSI")

fit_title <- function(fit) {
  settings <- fit$settings
  sprintf("%s of rank %s, %s loss", model_titles[[settings$model]], settings$rank, settings$loss$name)
}

shape_line <- function(fit) {
  settings <- fit$settings
  paste0(
    count_of(nrow(scores_of(fit)), "sample"), " (", settings$samples, ") ", cli::symbol$times, " ",
    count_of(nrow(basis_of(fit)), "feature"),
    if (settings$observed < 1) paste0(", ", percent(1 - settings$observed), " missing")
  )
}

fit_lines <- function(fit) {
  settings <- fit$settings
  zero <- sum(component_shares(fit) == 0)
  extras <- c(
    if (settings$ridge > 0) paste("ridge", number(settings$ridge, 2)),
    if (!is.null(settings$penalty)) penalty_text(settings$penalty),
    if (settings$fixed > 0) count_of(settings$fixed, "fixed component"),
    if (zero > 0) count_of(zero, "zero component")
  )
  c(
    paste0("Relative error ", number(fit$relative_error), bound_text(fit)),
    paste0("Objective ", number(fit$objective, 6), if (length(extras) > 0) ", with ", toString(extras))
  )
}

penalty_text <- function(penalty) {
  sprintf(
    "l1 = %s and l2 = %s on the %s",
    number(penalty$l1), number(penalty$l2), paste(penalty$on, collapse = " and ")
  )
}

bound_text <- function(fit) {
  bound <- fit$svd_error
  if (is.null(bound) || is.na(bound)) return("")
  name <- if (fit$svd_exact) "the SVD bound" else "the estimated SVD bound"
  if (bound == 0) return(sprintf("; %s is 0", name))
  gap <- fit$relative_error / bound - 1
  sprintf(", %s %s of %s", if (gap < 1e-6) "at" else paste(percent(gap), "above"), name, number(bound))
}

run_line <- function(fit) {
  paste0(
    if (fit$converged) "Converged in " else "Not converged after ",
    count_of(fit$iterations, "iteration"),
    if (length(fit$starts) > 1) paste(", the best of", count_of(length(fit$starts), "start"))
  )
}

number <- function(value, digits = 4) format(value, digits = digits, big.mark = ",")

percent <- function(fraction) paste0(format(100 * fraction, digits = 2, scientific = FALSE), "%")
