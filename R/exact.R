# What semi_rank(), wedderburn() and nonneg_rank() share.

# A finite double matrix. The routines hold up to about eight arrays of its size at once.
as_exact_input <- function(x) {
  x <- as_numeric_matrix(x)
  check_memory(8 * 8 * prod(dim(x)), sprintf("Factoring a %s matrix densely", format_dim(dim(x))))
  x <- as.matrix(x)
  if (!all_finite(x)) abort_entry(x, !is.finite(x), "finite numbers")
  x
}

# Unlike all(is.finite()), this allocates nothing.
all_finite <- function(x) length(x) == 0 || (is.finite(min(x)) && is.finite(max(x)))

abort_entry <- function(x, wrong, expected, advice = "") {
  at <- arrayInd(which.max(wrong), dim(x))
  abort(
    "`x` must hold only %s, but `x[%d, %d]` is %s.%s",
    expected, at[1], at[2], format(x[at]), advice
  )
}

# NULL leaves only rounding error to be ignored.
check_tolerance <- function(tol, name) {
  if (is.null(tol)) return(0)
  tol <- check_number(tol, name, min = 0)
  if (tol >= 1) abort_argument(name, "below 1", tol)
  tol
}

# `w` and `h` with the names of `x`. With `transposed`, C++ has factored t(x).
present_factors <- function(factors, x, transposed = FALSE) {
  if (transposed) factors <- list(w = t(factors$h), h = t(factors$w))
  if (!all_finite(factors$w) || !all_finite(factors$h)) {
    abort("The factors of `x` overflow. Divide it by a constant, which does not change its ranks.")
  }
  rownames(factors$w) <- rownames(x)
  colnames(factors$h) <- colnames(x)
  factors
}

# "This 3 x 4 matrix", from a result's factors.
matrix_text <- function(result) {
  sprintf("This %s matrix", format_dim(c(nrow(result$w), ncol(result$h))))
}

say <- function(...) writeLines(strwrap(paste(c(...), collapse = " ")))
