#' Fitted values, residuals and filled gaps
#'
#' The model's values for the cells of the data. Where a fit is `unidentified`, they are `NA`.
#'
#' @param object,fit A [fit][nonneg_fit].
#' @param at `NULL` for every cell. Or some cells: a matrix of indices with a column for each mode,
#'   or a data frame of labels, whose columns are matched to the modes by name if they can be, and
#'   otherwise taken in order. Use this when the whole would not fit in memory.
#' @param x The data that was fitted, in any form that the fitting function takes. Names are
#'   matched.
#' @param ... Not used.
#' @return `fitted()` gives a matrix or array, or a vector with a value for each row of `at`.
#'
#'   `residuals()` gives `x` less the fitted values, as a matrix or array; for an `x` from
#'   [as_tensor()], as another such object.
#'
#'   `impute()` gives `x` with its `NA` replaced by fitted values, and all else as it was. An `x`
#'   from [as_tensor()] becomes a full matrix or array.
#' @examples
#' gappy <- airquality[1:4]
#' fit <- nmf(gappy, 2)
#' head(impute(fit, gappy))
#' fitted(fit, at = cbind(5, 1:2))
#' summary(residuals(fit, gappy))
#' @export
fitted.nonneg_fit <- function(object, at = NULL, ...) {
  check_no_dots(...)
  factors <- fitted_factors(object)
  if (is.null(at)) all_cells(factors) else cells_at(factors, cell_index(at, factors))
}

#' @rdname fitted.nonneg_fit
#' @export
residuals.nonneg_fit <- function(object, x, ...) {
  check_no_dots(...)
  x <- as_fitted_data(x)
  factors <- factors_for(object, x)
  if (is_entries(x)) {
    x$value <- x$value - cells_at(factors, x$index)
    return(x)
  }
  values <- all_cells(factors)
  values[] <- as.vector(x) - values
  dimnames(values) <- dimnames(x) %||% dimnames(values)
  values
}

#' @rdname fitted.nonneg_fit
#' @export
impute <- function(fit, x) {
  if (!inherits(fit, "nonneg_fit")) abort_argument("fit", "a fit from this package", fit)
  data <- as_fitted_data(x)
  factors <- factors_for(fit, data)
  if (is_entries(data)) {
    filled <- all_cells(factors)
    filled[data$index] <- data$value
    return(filled)
  }
  if (is.array(x)) {
    gaps <- which(is.na(data))
    return(if (length(gaps) == 0) x else replace(x, gaps, all_cells(factors)[gaps]))
  }
  gaps <- Matrix::which(is.na(data), arr.ind = TRUE)
  if (nrow(gaps) == 0) x else fill_gaps(x, data, gaps, factors)
}

# Keeps the class of a data frame or a triplet matrix. `data` is `x` as a matrix.
fill_gaps <- function(x, data, gaps, factors) {
  values <- cells_at(factors, gaps)
  if (is.data.frame(x) && ncol(x) == ncol(data)) {
    for (rows in split(seq_along(values), gaps[, 2])) {
      x[[gaps[rows[1], 2]]][gaps[rows, 1]] <- values[rows]
    }
  } else if (inherits(x, "simple_triplet_matrix")) {
    x$v[is.na(x$v)] <- cells_at(factors, cbind(x$i, x$j)[is.na(x$v), , drop = FALSE])
  } else {
    x <- data
    x[gaps] <- values
  }
  x
}

# A matrix for each mode, with a column for each component and a named row for each item. A cell's
# value is the sum over the components of the product of its items' entries.
mode_factors <- function(fit) UseMethod("mode_factors")

#' @export
mode_factors.nonneg_matrix <- function(fit) {
  factors <- list(fit$w, t(fit$h))
  names <- c(names(dimnames(fit$w))[1], names(dimnames(fit$h))[2])
  if (length(names) == 2) names(factors) <- names
  factors
}

fitted_factors <- function(fit) {
  factors <- mode_factors(check_fit(fit))
  for (mode in which(lengths(fit$unidentified) > 0)) {
    factors[[mode]][fit$unidentified[[mode]], ] <- NA
  }
  factors
}

as_fitted_data <- function(x) {
  if (missing(x)) abort("`x` is required: a fit does not keep its data.")
  if (is_entries(x)) return(check_entries(x))
  if (is.numeric(x) && length(dim(x)) > 2) x else as_numeric_matrix(x)
}

# The fit's factors, with their items in the order that `x` has them.
factors_for <- function(fit, x) {
  factors <- fitted_factors(fit)
  if (length(dim(x)) != length(factors)) {
    abort("`x` must have %s, not %s.", count_of(length(factors), "mode"), length(dim(x)))
  }
  for (mode in seq_along(factors)) {
    noun <- if (length(factors) == 2) c("row", "column")[mode] else paste("mode", mode, "slice")
    fitted <- factors[[mode]]
    labels <- dimnames(x)[[mode]]
    order <- match_items(rownames(fitted), nrow(fitted), labels, dim(x)[mode], "x", noun)
    if (dim(x)[mode] > nrow(fitted)) {
      abort("`x` has %ss that were not fitted: %s.", noun, list_text(labels[-order]))
    }
    if (!is.null(order)) factors[[mode]] <- fitted[order(order), , drop = FALSE]
  }
  factors
}

all_cells <- function(factors) {
  dim <- vapply(factors, nrow, 0L, USE.NAMES = FALSE)
  check_memory(8 * prod(dim), sprintf("A dense array of %s values", format_dim(dim)))
  combine <- function(a, b) {
    a[rep(seq_len(nrow(a)), nrow(b)), , drop = FALSE] *
      b[rep(seq_len(nrow(b)), each = nrow(a)), , drop = FALSE]
  }
  rest <- Reduce(combine, lapply(factors[-1], unname))
  values <- native(cpp_reconstruct(factors[[1]], rest, resolve_threads()))
  dim(values) <- dim
  labels <- lapply(factors, rownames)
  if (any(lengths(labels) > 0)) dimnames(values) <- labels
  values
}

cells_at <- function(factors, index) native(cpp_cells_at(factors, index, resolve_threads()))

cell_index <- function(at, factors) {
  at <- columns_by_mode(at, factors)
  index <- matrix(0L, nrow(at), ncol(at))
  for (mode in seq_along(factors)) {
    items <- if (is.data.frame(at)) at[[mode]] else at[, mode]
    labels <- rownames(factors[[mode]])
    index[, mode] <- if (is.numeric(items) && (is.matrix(at) || is.null(labels))) {
      match(items, seq_len(nrow(factors[[mode]])))
    } else {
      match_labels(items, labels)
    }
    if (anyNA(index[, mode])) {
      unknown <- unique(items[is.na(index[, mode])])
      abort("Column %s of `at` asks for what the fit does not have: %s.", mode, list_text(unknown))
    }
  }
  index
}

columns_by_mode <- function(at, factors) {
  modes <- names(factors)
  if (is.data.frame(at) && length(modes) > 0 && all(modes %in% names(at))) at <- at[modes]
  if (!(is.data.frame(at) || is.matrix(at)) || ncol(at) != length(factors)) {
    abort_argument("at", sprintf("a matrix or data frame of %s columns", length(factors)), at)
  }
  at
}

match_labels <- function(items, labels) {
  distinct <- unique(items)
  text <- axis_labels(distinct)
  repeated <- intersect(text, labels[duplicated(labels)])
  if (length(repeated) > 0) {
    abort("`at` must give indices, because the label %s is not unique.", list_text(repeated))
  }
  match(text, labels)[match(items, distinct)]
}
