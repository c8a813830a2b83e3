# A user's matrix, opened for C++: read in place, scanned once, and checked.

# A double matrix, a dgCMatrix, or the observed entries of a two-way `as_tensor()`.
as_data <- function(x, name = "x") {
  if (!is_entries(x)) return(as_numeric_matrix(x, name))
  if (length(check_entries(x, name)$dim) != 2) {
    abort("`%s` must have 2 modes, not %s. Use `ntf_masked()`.", name, length(x$dim))
  }
  x
}

# The weights of `x` as C++ takes them, and `x` in the form that they call for.
weigh <- function(x, weights) {
  if (is.null(weights)) return(list(x = x))
  if (is_entries(x) && is.null(dim(weights))) {
    if (length(weights) != length(x$value)) {
      abort_argument("weights", "a matrix, or a number for each observed entry", weights)
    }
    return(weigh_entries(x, weights))
  }
  weights <- align_matrix(as_data(weights, "weights"), dim(x), dimnames(x), "weights")
  if (is_entries(weights)) weights <- entries_matrix(weights)
  if (is_entries(x)) return(weigh_entries(x, weights[x$index]))
  if (is_sparse(weights)) return(weigh_entries(entries_at(x, stored_index(weights)), weights@x))
  list(x = if (is_sparse(x)) as.matrix(x) else x, weights = check_weights(weights))
}

# Whatever stands under a weight of 0, even Inf, must have no effect.
weigh_entries <- function(x, weights) {
  weights <- check_weights(weights)
  if (min(weights, 1) == 0) x$value[weights == 0] <- NA
  list(x = x, weights = weights)
}

check_weights <- function(weights) {
  if (!holds_numbers(weights)) abort_argument("weights", "numeric", weights)
  ends <- c(min(weights, 0), max(weights, 0))
  if (!all(is.finite(ends)) || ends[1] < 0) {
    found <- ends[!is.finite(ends) | ends < 0][1]
    abort("`weights` must be finite and non-negative, but they include %s.", format(found))
  }
  if (ends[2] > 0 && abs(log10(ends[2])) > 200) {
    abort("`weights` must be rescaled: their largest, %s, is too far from 1.", ends[2])
  }
  if (is.double(weights)) weights else as.double(weights)
}

entries_at <- function(x, index) list(index = index, value = as.double(x[index]), dim = dim(x))

# What cpp_open_data() found, with the shape of `x`. The caller must close_data() it.
# A `scale` of 0 is chosen from the data. `compact` lets a mostly missing matrix go as its entries.
open_data <- function(x, samples, weights, threads, scale = 0, name = "x", compact = TRUE) {
  open <- function(form) {
    native(cpp_open_data(form$x, form$weights, samples == "columns", scale, threads))
  }
  form <- weigh(x, weights)
  data <- open(form)
  if (!all(is.finite(data$range))) {
    close_data(data)
    abort("`%s` must be finite, but it holds %s.", name, data$range[!is.finite(data$range)][1])
  }
  if (compact && is.matrix(form$x) && data$observed < 0.2 * length(form$x)) {
    close_data(data)
    observed <- !is.na(form$x) & (form$weights %||% 1) > 0
    index <- which(observed, arr.ind = TRUE, useNames = FALSE)
    data <- open(list(x = entries_at(form$x, index), weights = form$weights[index]))
  }
  with_shape(data, x, samples, length(stored_values(form$x)))
}

with_shape <- function(data, x, samples, stored) {
  modes <- if (samples == "columns") 1:2 else 2:1
  c(data, list(
    x = x, samples = samples, dim = dim(x), dimnames = dimnames(x), stored = stored,
    features = dim(x)[modes[1]], feature_names = dimnames(x)[[modes[1]]], modes = modes
  ))
}

close_data <- function(data) {
  cpp_close_data(data$handle)
  if (is_split(data$x)) close_split(data$x)
}

# Of a basis and its scores, with the weights as they were given.
total_loss <- function(data, factors, loss, threads) {
  native(cpp_loss(data$handle, factors[[1]], factors[[2]], loss, threads)) / data$weight_scale
}

stored_values <- function(x) if (is_sparse(x)) x@x else if (is.list(x)) x$value else x

# The row and column of each stored value of a dgCMatrix.
stored_index <- function(x) cbind(x@i + 1L, rep.int(seq_len(ncol(x)), diff(x@p)))

# Of the rows (mode 1) or columns (mode 2), without the `NA`.
margin_sums <- function(x, mode) {
  if (is_entries(x)) x <- entries_matrix(x)
  (if (mode == 1) Matrix::rowSums else Matrix::colSums)(x, na.rm = TRUE)
}

# With zeros for what was not observed.
entries_matrix <- function(x) {
  Matrix::sparseMatrix(x$index[, 1], x$index[, 2], x = x$value, dims = x$dim)
}
