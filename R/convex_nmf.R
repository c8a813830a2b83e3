#' Convex non-negative matrix factorization
#'
#' Like [snmf()], but every basis vector is a weighted mean of the samples. So the components can be
#' read as cluster centres or archetypes, in the data's own units. The data may have any signs.
#'
#' With samples in columns, the fit minimises \eqn{\|x - x m h\|^2}, plus the `ridge` penalty, over
#' \eqn{h \ge 0} and a `mixing` matrix \eqn{m \ge 0} whose columns sum to 1. Each iteration takes a
#' least-squares step for \eqn{h} and an extrapolated step of projected gradient for \eqn{m}. Unlike
#' the paper's multiplicative updates, that needs no samples-by-samples matrix.
#'
#' @inheritParams nmf
#' @param x A matrix without `NA`, in any form that [nmf()] takes.
#' @param init How to start. `"auto"` is k-means of the samples' directions. Or the name of another
#'   [start][kmeans_init], a list with the matrices `w`, `h` or both, or an earlier fit to go on
#'   from.
#' @param starts A whole number of runs, made in parallel, of which the best is returned.
#' @param ridge A non-negative number: the strength of a penalty on the components' squared sizes.
#'   If `x` has both signs, components could grow and cancel, and the default is that of [snmf()].
#'   Otherwise it is 0.
#' @return A [fit][nonneg_fit] of class `nonneg_convex_nmf`. Its `mixing` has a row for each sample
#'   and a column for each component: `w` is `x %*% mixing` or, with samples in rows, `h` is
#'   `t(mixing) %*% x`. The basis keeps that scale.
#' @references Ding C, Li T, Jordan MI (2010). Convex and semi-nonnegative matrix factorizations.
#'   *IEEE Transactions on Pattern Analysis and Machine Intelligence*, 32(1), 45-55.
#' @family models of a special form
#' @examples
#' set.seed(1)
#' fit <- convex_nmf(as.data.frame(scale(USArrests)), 3)
#' fit$h
#' head(sort(fit$mixing[, 1], decreasing = TRUE), 3)
#' @export
convex_nmf <- function(x, rank, samples = NULL, init = "auto", starts = 1, ridge = NULL,
                       control = NULL) {
  arguments <- as.list(environment())
  fit_formed(list(name = "convex_nmf", signed_basis = TRUE), arguments, names(match.call()))
}
