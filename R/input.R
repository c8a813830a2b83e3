# Matrices as people hold them, turned into the two forms that C++ reads in place.

# Which way the samples lie: as asked, or else by the class of `x`.
resolve_samples <- function(samples, x) {
  if (!is.null(samples)) return(check_choice(samples, "samples", c("columns", "rows")))
  if (is_split(x)) return(x$samples)
  if (inherits(x, c("data.frame", "dfm", "DocumentTermMatrix"))) "rows" else "columns"
}

# A double matrix or a valid dgCMatrix, the same way round as `x`, with its names.
# The entries are not checked.
as_numeric_matrix <- function(x, name = "x") {
  if (is.data.frame(x)) {
    x <- data_frame_matrix(x, name)
  } else if (inherits(x, "simple_triplet_matrix")) {
    x <- triplet_matrix(x, name)
  } else if (isS4(x) && methods::is(x, "Matrix")) {
    x <- general_matrix(x, name)
  } else if (is_split(x) || is_delayed(x)) {
    abort_split(name)
  } else if (!is.matrix(x) || !holds_numbers(x)) {
    abort_argument(name, "a numeric matrix, data frame or sparse matrix", x)
  } else if (!is.double(x) || is.object(x)) {
    shape <- list(dim = dim(x), dimnames = dimnames(as.matrix(x)))
    x <- as.double(x)
    attributes(x) <- shape
  }
  check_not_empty(x, name)
}

check_not_empty <- function(x, name) {
  if (any(dim(x) == 0)) {
    abort("`%s` must have at least one row and one column, not %s.", name, format_dim(dim(x)))
  }
  x
}

is_sparse <- function(x) isS4(x)

holds_numbers <- function(x) is.numeric(x) || is.logical(x)

data_frame_matrix <- function(x, name) {
  numeric <- vapply(x, holds_numbers, NA)
  if (!all(numeric)) {
    abort(
      "`%s` must have only numeric columns, but %s %s not.",
      name, list_text(names(x)[!numeric]), if (sum(!numeric) == 1) "is" else "are"
    )
  }
  # as.matrix() would read the bits of a classed column, such as integer64, as doubles.
  classed <- vapply(x, function(column) is.object(column) && is.null(dim(column)), NA)
  x <- as.data.frame(x)
  if (any(classed)) x[classed] <- lapply(x[classed], as.double)
  x <- as.matrix(x)
  storage.mode(x) <- "double"
  x
}

triplet_matrix <- function(x, name) {
  if (!holds_numbers(x$v)) abort_argument(name, "numeric", x$v)
  within <- function(index, size) {
    length(index) == length(x$v) && isTRUE(min(index, 1) >= 1 && max(index, 0) <= size)
  }
  if (!within(x$i, x$nrow) || !within(x$j, x$ncol)) {
    abort("`%s` is not a valid matrix: its indices do not match its size or its values.", name)
  }
  Matrix::sparseMatrix(
    x$i, x$j,
    x = as.double(x$v), dims = c(x$nrow, x$ncol), dimnames = x$dimnames %||% list(NULL, NULL)
  )
}

general_matrix <- function(x, name) {
  valid <- tryCatch(methods::validObject(x, test = TRUE), error = conditionMessage)
  if (is.character(valid)) abort("`%s` is not a valid matrix: %s.", name, valid[1])
  if (identical(class(x)[1], "dgCMatrix")) return(x)
  if (!methods::is(x, "sparseMatrix")) return(as_numeric_matrix(methods::as(x, "matrix"), name))
  if (methods::is(x, "dgCMatrix")) return(methods::as(x, "dgCMatrix"))
  methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
}
