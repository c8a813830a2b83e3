#' Semi-non-negative matrix factorization
#'
#' Finds `x ~ w %*% h` with non-negative scores and a basis of any sign. The data may have any
#' signs too. The basis vectors act as soft cluster centres, and each sample is a non-negative mix
#' of them.
#'
#' No fit of a given rank can beat the truncated SVD, so under plain least squares the fit reports
#' that bound, and `print()` shows how far above it the fit is. The gap cannot always be closed: for
#' centred data it never can.
#'
#' Without a penalty the best fit may not exist: the error keeps falling while the basis vectors
#' grow and cancel. So the default `ridge` is at least 0.01 times the SVD's relative error, and at
#' least 1e-6. That costs about 1% of the error, and gives components that can be read. With
#' `ridge = 0` the problem is the plain one of the papers.
#'
#' The default start is `kmeans_init(offset = 0.1)`: half the papers' offset, which less often ends
#' in a poor local minimum.
#' `init = "svd"` is Gillis and Kumar's: with `ridge = 0` it reaches the
#' SVD bound whenever any fit can, but its components are nearly parallel, and otherwise it is a
#' poor start.
#'
#' The package LEA exports an unrelated `snmf()`. If it is attached, write `nonneg::snmf()`.
#'
#' @inheritParams nmf
#' @param loss `"frobenius"` (least squares), `"l1"` or [loss_lp()].
#' @param solver `"auto"` is the fastest for the loss: `"cd"` (also `"hals"`), which under Lp is
#'   called `"irls"`. It is the "Algorithme 2 PG" of Chouh's thesis, with extrapolation. The others
#'   run as published, for least squares: `"mu"`, the multiplicative update of Ding, Li and Jordan;
#'   `"pg"` or [pg_solver()]; and `"anls"`, which solves each half iteration exactly.
#' @param ridge A non-negative number: the strength of a penalty on the components' squared sizes
#'   (see [elastic_net()] for the formula). The default is the larger of the rule below and 0.001
#'   times the missing fraction of `x`.
#' @return A [fit][nonneg_fit] of class `nonneg_snmf`, with two more fields. `svd_error` is the
#'   relative error of the truncated SVD, or `NA` unless the loss is least squares on complete,
#'   unweighted data. `svd_exact` is `FALSE` if both dimensions of `x` are so large that it is only
#'   an estimate, which may be a little too high.
#' @references
#' Ding C, Li T, Jordan MI (2010). Convex and semi-nonnegative matrix factorizations. *IEEE
#' Transactions on Pattern Analysis and Machine Intelligence*, 32(1), 45-55.
#'
#' Gillis N, Kumar A (2015). Exact and heuristic algorithms for semi-nonnegative matrix
#' factorization. *SIAM Journal on Matrix Analysis and Applications*, 36(4), 1404-1424.
#' @examples
#' set.seed(1)
#' fit <- snmf(log(iris[1:4]), rank = 3)
#' fit
#' head(coef(fit, "share"))
#' predict(fit, log(iris[c(1, 51, 101), 1:4]))
#' @export
snmf <- function(x, rank, loss = "frobenius", samples = NULL, solver = "auto", init = "auto",
                 starts = NULL, search = "restarts", weights = NULL, ridge = NULL, penalty = NULL,
                 fixed = NULL, control = NULL) {
  arguments <- as.list(environment())
  fit_matrix(list(name = "snmf", signed_basis = TRUE), arguments, names(match.call()))
}
