#' Print and summarise a fit
#'
#' @param x For `print()`, a [fit][nonneg_fit]. For `summary()`, optionally the data that was
#'   fitted, which adds the quartiles of the residuals. Above a million cells, they come from an
#'   evenly spaced million.
#' @param object A [fit][nonneg_fit].
#' @param ... Not used.
#' @return `summary()` gives a list with the `fit`, the `residuals`' quartiles or `NULL`, and
#'   `components`, a data frame with a row for each component:
#' * `share`: its part of the components' total size (squared length, or mass under the KL loss).
#' * `basis_sparsity`, `score_sparsity`: Hoyer's measure, from 0 when all entries are equal in size
#'   to 1 when only one is not zero. A tensor has such a column for each mode.
#' * `overlap`: its similarity to the `nearest` other component. For a matrix this is the cosine of
#'   their basis vectors or of their scores, whichever is larger. For a tensor it is the product of
#'   the cosines in all modes but the one where they differ most. Near 1, the two could be merged.
#' * `top`: its heaviest features, if they have names.
#' @references Hoyer PO (2004). Non-negative matrix factorization with sparseness constraints.
#'   *Journal of Machine Learning Research*, 5, 1457-1469.
#' @seealso [top_features()], [stability()]
#' @examples
#' summary(nmf(USArrests, 2), USArrests)
#' @export
summary.nonneg_fit <- function(object, x = NULL, ...) {
  check_no_dots(...)
  components <- component_table(check_fit(object))
  quartiles <- if (!is.null(x)) stats::quantile(residual_cells(object, x, 1e6)$residual)
  structure(
    list(fit = object, components = components, residuals = quartiles),
    class = "nonneg_summary"
  )
}

component_table <- function(fit) {
  factors <- paired_factors(fit)
  names <- colnames(factors[[find_mode(fit, "samples")]])
  sparsity <- lapply(factors, hoyer_sparsity)
  roles <- if (is_matrix_fit(fit)) c("basis", "score") else names(factors)
  overlap <- component_overlap(fit)
  table <- list2DF(lapply(FUN = unname, c(
    list(share = component_shares(fit)), stats::setNames(sparsity, paste0(roles, "_sparsity")),
    list(overlap = overlap$similarity, nearest = names[overlap$to])
  )))
  features <- factors[[find_mode(fit, "features")]]
  if (!is.null(rownames(features))) {
    top <- largest_cells(abs(features), min(3, nrow(features)))
    top <- top[features[top] != 0, , drop = FALSE]
    labels <- split(rownames(features)[top[, 1]], factor(top[, 2], seq_along(names)))
    table$top <- vapply(labels, toString, "", USE.NAMES = FALSE)
  }
  rownames(table) <- names
  table
}

#' @export
print.nonneg_summary <- function(x, ...) {
  print(x$fit)
  cat("\nComponents:\n")
  components <- x$components
  if (!is.null(components$top)) components$top <- shorten(components$top, 30)
  print_table(components)
  if (!is.null(x$residuals)) {
    cat("\nResiduals:\n")
    print(signif(x$residuals, 4))
  }
  invisible(x)
}

# For fractions.
print_table <- function(table, ...) {
  fractions <- vapply(table, is.double, NA)
  table[fractions] <- lapply(table[fractions], sprintf, fmt = "%.3f")
  print(table, ...)
}
