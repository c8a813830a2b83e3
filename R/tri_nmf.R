#' Orthogonal non-negative tri-factorization
#'
#' Clusters the rows and the columns of `x` together, as `x ~ w %*% s %*% h`. Each row is in one
#' column of `w`, each column is in one row of `h`, and the small matrix `s` says how strongly each
#' pair of clusters is linked.
#'
#' The fit minimises \eqn{\|x - w s h\|^2} over \eqn{w, s, h \ge 0} with \eqn{w'w = I} and
#' \eqn{h h' = I}. The paper's multiplicative updates meet those constraints only roughly. Here they
#' hold exactly, because each side in turn takes the step of [orthogonal_nmf()].
#'
#' Every row and column has a scale of its own, so clusters are told apart by their patterns, not by
#' their sizes. A cluster that the data has no use for is left as zeros.
#'
#' @inheritParams orthogonal_nmf
#' @param rank Two whole numbers: how many clusters of rows, and of columns. One number serves for
#'   both. Neither may exceed the smaller dimension of `x`.
#' @param init How to start. `"auto"` is k-means of the directions of the rows, and of the columns.
#'   Or the name of another [start][kmeans_init], a list with the matrices `w`, `h` or both, or an
#'   earlier fit to go on from.
#' @return A [fit][nonneg_fit] of class `nonneg_tri_nmf`, with the further field `s`, which carries
#'   the scale. [clusters()] gives the clusters of the samples or of the features. `predict()` gives
#'   each new sample to its best cluster.
#' @references Ding C, Li T, Peng W, Park H (2006). Orthogonal nonnegative matrix tri-factorizations
#'   for clustering. *Proceedings of KDD*, 12, 126-135.
#' @family models of a special form
#' @examples
#' set.seed(1)
#' links <- rbind(c(9, 1, 5), c(1, 9, 5))
#' x <- matrix(rpois(20 * 30, links[rep(1:2, 10), rep(1:3, 10)]), 20)
#' fit <- tri_nmf(x, c(2, 3))
#' fit$s
#' clusters(fit, of = "features")
#' @export
tri_nmf <- function(x, rank, samples = NULL, init = "auto", starts = 1, control = NULL) {
  arguments <- as.list(environment())
  model <- list(name = "tri_nmf", signed_basis = FALSE, two_ranks = TRUE)
  fit_formed(model, arguments, names(match.call()))
}

#' @export
mode_factors.nonneg_tri_nmf <- function(fit) { # nolint: object_name_linter.
  factors <- NextMethod()
  factors[[1]] <- factors[[1]] %*% fit$s
  factors
}
