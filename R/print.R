# The few lines that describe a fit.

#' @rdname summary.nonneg_fit
#' @export
print.nonneg_matrix <- function(x, ...) {
  title <- fit_title(check_fit(x))
  writeLines(c(title, paste0("  ", c(shape_line(x), fit_lines(x), run_line(x)))))
  invisible(x)
}

model_titles <- c(
  nmf = "NMF", snmf = "Semi-NMF", plsi = "PLSI", convex_nmf = "Convex NMF",
  orthogonal_nmf = "Orthogonal NMF", tri_nmf = "Tri-NMF", symmetric_nmf = "Symmetric NMF",
  binary_nmf = "Binary NMF"
)

fit_title <- function(fit) {
  settings <- fit$settings
  rank <- format_dim(settings$rank)
  sprintf("%s of rank %s, %s loss", model_titles[[settings$model]], rank, settings$loss$name)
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
    paste0(
      "Objective ", number(fit$objective, 6), if (length(extras) > 0) ", with ", toString(extras)
    )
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
  where <- if (gap < 1e-6) "at" else paste(percent(gap), "above")
  sprintf(", %s %s of %s", where, name, number(bound))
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
