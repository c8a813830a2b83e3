# Core consistency (Bro and Kiers, 2003), in percent: how close the least-squares Tucker core for a
# fit's factors comes to the superdiagonal that CP assumes. Only observed entries count.

most_core_cells <- 2500

# `entries` has `index`, `value` and, perhaps, `weights`. NA if the data does not determine the
# core, or if it has too many cells.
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

# The solution of the normal equations, or NULL. Their matrix is the weights contracted with the
# products of each basis's pairs of columns.
tucker_core <- function(bases, index, value, weights) {
  weights <- if (is.null(weights)) rep(1, length(value)) else weights / max(weights)
  pairs <- lapply(bases, function(basis) {
    columns <- which(upper.tri(diag(ncol(basis)), diag = TRUE), arr.ind = TRUE)
    basis[, columns[, 1], drop = FALSE] * basis[, columns[, 2], drop = FALSE]
  })
  sums <- native(cpp_tucker_product(pairs, index, weights))

  # Where `sums` has the number for each two cells of the core, from 0.
  place <- matrix(0)
  for (basis in rev(bases)) {
    pair <- outer(seq_len(ncol(basis)), seq_len(ncol(basis)), function(r, l) {
      choose(pmax(r, l), 2) + pmin(r, l) - 1
    })
    place <- kronecker(place * (max(pair) + 1), pair, `+`)
  }
  normal <- matrix(sums[c(place) + 1], nrow(place))
  right <- native(cpp_tucker_product(bases, index, value * weights))
  tryCatch(solve(normal, right, tol = 1e-12), error = function(error) NULL)
}
