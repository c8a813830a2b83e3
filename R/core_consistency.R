# Core consistency (Bro and Kiers, 2003), in percent: how close the least-squares Tucker core for a
# fit's factors comes to the superdiagonal that CP assumes. Only observed entries count.

most_core_cells <- 2500

# `entries` has `index`, `value` and, perhaps, `weights`. NA if the data does not determine the core,
# or if it has too many cells.
core_consistency <- function(factors, entries) {
  lambda <- Reduce(`*`, lapply(factors, column_lengths))
  alive <- lambda > 0
  rank <- sum(alive)
  order <- length(factors)
  if (rank == 0 || rank^order > most_core_cells) return(NA_real_)
  # The sizes are spread evenly over the modes. Orthonormal bases keep the equations well posed.
  sizes <- (lambda[alive] / max(lambda))^(1 / order)
  parts <- lapply(factors, function(factor) {
    svd(scale_columns(unit_columns(factor[, alive, drop = FALSE]), sizes))
  })
  kept <- lapply(parts, function(part) part$d > 1e-10 * part$d[1])
  bases <- Map(function(part, keep) part$u[, keep, drop = FALSE], parts, kept)
  back <- Map(function(part, keep) t(t(part$v)[keep, , drop = FALSE] / part$d[keep]), parts, kept)

  core <- tucker_core(bases, entries$index, entries$value / max(lambda), entries$weights)
  if (is.null(core)) return(NA_real_)
  for (change in back) core <- t(change %*% matrix(core, ncol(change)))
  superdiagonal <- array(0, rep(rank, order))
  superdiagonal[matrix(seq_len(rank), rank, order)] <- 1
  100 * (1 - sum((c(core) - c(superdiagonal))^2) / rank)
}

# The normal equations, slice by slice of the last mode, and their solution; or NULL.
tucker_core <- function(bases, index, value, weights) {
  last <- length(bases)
  root <- sqrt((weights %||% rep(1, length(value))) / max(weights %||% 1))
  slices <- split(seq_along(value), index[, last])
  row_products <- function(a, b) {
    a[, rep(seq_len(ncol(a)), ncol(b)), drop = FALSE] *
      b[, rep(seq_len(ncol(b)), each = ncol(a)), drop = FALSE]
  }
  widths <- c(prod(vapply(bases[-last], ncol, 0L)), ncol(bases[[last]]))
  grams <- right <- 0
  for (slice in slices) {
    rows <- lapply(seq_len(last - 1), function(n) bases[[n]][index[slice, n], , drop = FALSE])
    design <- Reduce(row_products, rows) * root[slice]
    own <- bases[[last]][index[slice[1], last], ]
    grams <- grams + tcrossprod(c(crossprod(design)), c(tcrossprod(own)))
    right <- right + tcrossprod(crossprod(design, value[slice] * root[slice]), own)
  }
  normal <- matrix(aperm(array(grams, rep(widths, each = 2)), c(1, 3, 2, 4)), prod(widths))
  tryCatch(solve(normal, c(right), tol = 1e-12), error = function(error) NULL)
}
