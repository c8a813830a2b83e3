#' Fits as tidy data frames
#'
#' Methods for `tidy()`, `glance()` and `augment()` of the generics package, which broom also
#' exports. They are registered when it is loaded.
#'
#' @param x A [fit][nonneg_fit]. `tidy()` also takes the result of [select_rank()], [stability()] or
#'   [compare_features()], and gives its table.
#' @param matrix `"basis"`, `"scores"`, or `"components"` for the table of [summary.nonneg_fit()].
#'   For a tensor, also the name or number of a mode; the first two are as in [clusters()].
#' @param data Optionally, what to add the scores to: a data frame with a row for each fitted
#'   sample, such as their annotations, or the matrix that was fitted. Rows are matched by name if
#'   both sides have names.
#' @param newdata New samples, to score by [predict()] in place of the fitted ones. A data frame of
#'   them is also the default `data`.
#' @param ... Not used.
#' @return A data frame.
#' * `tidy()` has a row for each entry of a factor: its `component`, its `feature` or `sample` (or
#'   its level, in a column named after the tensor's mode), and its `value`.
#' * `glance()` has one row: `model`, `rank`, `loss`, `relative_error`, `objective`, `iterations`,
#'   `converged`, and `nobs`, the number of samples.
#' * `augment()` has a row for each sample: the columns of `data`, or else its name as `.sample`; a
#'   score for each component, as `.comp1` and so on; and `.cluster`, the component that adds most.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- nmf(iris[1:4], 2)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit, iris))
#' @name nonneg_tidiers
NULL

# lintr cannot see the generics of a package that is only suggested.
# nolint start: object_name_linter.

#' @rdname nonneg_tidiers
#' @exportS3Method generics::tidy
tidy.nonneg_fit <- function(x, matrix = "basis", ...) {
  check_no_dots(...)
  check_fit(x)
  if (identical(matrix, "components")) {
    table <- component_table(x)
    return(list2DF(c(list(component = factor(rownames(table), rownames(table))), table)))
  }
  mode <- tidy_mode(x, matrix)
  if (is_matrix_fit(x)) return(long_factor(named_factors(x)[[mode]], c("feature", "sample")[mode]))
  values <- if (mode == find_mode(x, "samples")) stats::coef(x) else x$factors[[mode]]
  long_factor(values, fit_modes(x)[mode])
}

tidy_mode <- function(fit, matrix) {
  roles <- c(basis = "features", scores = "samples")
  if (is_matrix_fit(fit)) check_choice(matrix, "matrix", c(names(roles), "components"))
  find_mode(fit, if (isTRUE(matrix %in% names(roles))) roles[[matrix]] else matrix, "matrix")
}

long_factor <- function(values, noun) {
  columns <- list(
    factor(col(values), seq_len(ncol(values)), colnames(values)),
    rep(rownames(values) %||% seq_len(nrow(values)), ncol(values)), as.vector(values)
  )
  list2DF(stats::setNames(columns, make.unique(c("component", "value", noun))[c(1, 3, 2)]))
}

#' @rdname nonneg_tidiers
#' @exportS3Method generics::glance
glance.nonneg_fit <- function(x, ...) {
  check_no_dots(...)
  scores <- named_factors(check_fit(x))[[find_mode(x, "samples")]]
  data.frame(
    model = x$settings$model, rank = ncol(scores), loss = x$settings$loss$name %||% "frobenius",
    x[c("relative_error", "objective", "iterations", "converged")], nobs = nrow(scores)
  )
}

#' @rdname nonneg_tidiers
#' @exportS3Method generics::augment
augment.nonneg_fit <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  by_columns <- is_matrix_fit(x) && !samples_in_rows(x)
  turn <- if (by_columns) t else identity
  scores <- turn(stats::coef(x))
  amounts <- amounts_in(x, find_mode(x, "samples"))
  to_amounts <- column_lengths(amounts) * reciprocal(column_lengths(scores))
  if (!is.null(newdata)) scores <- turn(stats::predict(x, newdata))
  if (is.null(data) && is.data.frame(newdata) && !by_columns) data <- newdata
  if (is.null(data)) {
    data <- data.frame(.sample = rownames(scores) %||% seq_len(nrow(scores)))
  } else {
    data <- sample_table(data, by_columns)
    named <- .row_names_info(data) > 0 && are_distinct_names(rownames(scores))
    scores <- align(scores, 1, if (named) rownames(data), nrow(data), "data", "sample")
  }
  data[paste0(".", colnames(scores))] <- as.data.frame(unname(scores))
  data$.cluster <- largest_component(scale_columns(scores, to_amounts))
  data
}

# A data frame with a row for each sample.
sample_table <- function(data, by_columns) {
  if (is.data.frame(data)) return(data)
  data <- as_numeric_matrix(data, "data")
  check_memory(16 * prod(dim(data)), "A data frame of `data`")
  as.data.frame(if (by_columns) t(as.matrix(data)) else as.matrix(data))
}

#' @rdname nonneg_tidiers
#' @exportS3Method generics::tidy
tidy.nonneg_rank_selection <- function(x, ...) {
  check_no_dots(...)
  cbind(x$table, suggested = x$table$rank == x$rank)
}

#' @rdname nonneg_tidiers
#' @exportS3Method generics::tidy
tidy.nonneg_stability <- function(x, ...) {
  check_no_dots(...)
  x$components
}

#' @rdname nonneg_tidiers
#' @exportS3Method generics::tidy
tidy.nonneg_comparison <- function(x, ...) {
  check_no_dots(...)
  x$table
}

# nolint end
