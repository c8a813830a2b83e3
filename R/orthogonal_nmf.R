#' Orthogonal non-negative matrix factorization
#'
#' [nmf()] with orthogonal scores. Non-negative vectors are orthogonal only if they do not overlap,
#' so each sample is a multiple of one basis vector: this is a clustering of the samples by
#' direction.
#'
#' With samples in columns, the fit minimises \eqn{\|x - w h\|^2} over \eqn{w, h \ge 0} with
#' \eqn{h h'} diagonal. Each iteration gives every sample to the basis vector nearest in angle, and
#' then solves for the basis.
#'
#' It is a weighted spherical k-means, not k-means itself, which also demands equal scores within a
#' cluster. So on non-negative data its least error is at most that of k-means, and the clusters may
#' differ.
#'
#' @inheritParams convex_nmf
#' @param x A non-negative matrix without `NA`, in any form that [nmf()] takes. Slightly negative
#'   entries are taken for noise.
#' @return A [fit][nonneg_fit] of class `nonneg_orthogonal_nmf`, in which each sample has at most
#'   one score that is not 0. `predict()` gives each new sample to its best component in the same
#'   way.
#' @references Pompili F, Gillis N, Absil PA, Glineur F (2014). Two algorithms for orthogonal
#'   nonnegative matrix factorization with application to clustering. *Neurocomputing*, 141, 15-25.
#' @family models of a special form
#' @examples
#' set.seed(1)
#' fit <- orthogonal_nmf(iris[1:4], 3)
#' table(clusters(fit), iris$Species)
#' crossprod(coef(fit))
#' @export
orthogonal_nmf <- function(x, rank, samples = NULL, init = "auto", starts = 1, control = NULL) {
  arguments <- as.list(environment())
  fit_formed(list(name = "orthogonal_nmf", signed_basis = FALSE), arguments, names(match.call()))
}
