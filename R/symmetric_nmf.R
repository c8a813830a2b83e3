#' Symmetric non-negative matrix factorization
#'
#' Finds a non-negative `h` with `x ~ t(h) %*% h`, for a symmetric matrix of similarities or the
#' adjacency matrix of a graph. Each row of `h` is a community, and an item may be in several.
#'
#' The fit minimises \eqn{\|x - h'h\|^2}, diagonal included. An iteration takes one product with `x`
#' and a damped, projected Newton step. Sparse input stays sparse.
#'
#' With `x = crossprod(data)` and `h` restricted to scaled indicators, this would be k-means of the
#' data's columns. If the degrees of a graph differ widely, its hubs dominate the error; then divide
#' each row and each column by the square root of its sum first.
#'
#' @inheritParams orthogonal_nmf
#' @param x A symmetric, non-negative matrix without `NA`, in any form that [nmf()] takes. Slightly
#'   negative entries are taken for noise.
#' @param samples `"columns"` or `"rows"`. It only says which way `coef()` lies.
#' @param object A fit from `symmetric_nmf()`.
#' @param ... Not used.
#' @return A [fit][nonneg_fit] of class `nonneg_symmetric_nmf`, in which `w` is `t(h)`. `predict()`
#'   is an error, since a new item would change both factors.
#' @references Kuang D, Ding C, Park H (2012). Symmetric nonnegative matrix factorization for graph
#'   clustering. *Proceedings of the SIAM International Conference on Data Mining*, 106-117.
#' @family models of a special form
#' @examples
#' set.seed(1)
#' similarity <- exp(-as.matrix(eurodist)^2 / 1000^2)
#' fit <- symmetric_nmf(similarity, 4)
#' split(rownames(similarity), clusters(fit))
#' @export
symmetric_nmf <- function(x, rank, samples = NULL, init = "auto", starts = 1, control = NULL) {
  arguments <- as.list(environment())
  model <- list(name = "symmetric_nmf", signed_basis = FALSE, check = check_symmetric)
  fit_formed(model, arguments, names(match.call()))
}

#' @rdname symmetric_nmf
#' @export
predict.nonneg_symmetric_nmf <- function(object, ...) {
  abort("A symmetric fit cannot score new items. Add them to `x`, and fit again.")
}

check_symmetric <- function(data, name) {
  if (data$dim[1] != data$dim[2]) abort("`%s` must be square, not %s.", name, format_dim(data$dim))
  if (!native(cpp_is_symmetric(data$handle, resolve_threads()))) {
    abort("`%s` must be symmetric, with its rows and columns in the same order.", name)
  }
}
