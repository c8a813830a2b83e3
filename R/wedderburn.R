#' Rank and factorization by Wedderburn's rank reduction
#'
#' Finds the rank of a matrix, and factors `x = w %*% h` of that size, by taking away one rank-one
#' term at a time.
#'
#' For any vectors with \eqn{b^T R a \neq 0}{b'R a != 0}, the matrix
#' \eqn{R - R a b^T R / (b^T R a)}{R - R a b'R / (b'R a)} has rank one less than \eqn{R}. Starting
#' from `x`, each step picks out the largest entry of \eqn{R} with \eqn{a} and \eqn{b}, which makes
#' the process Gaussian elimination with full pivoting. The number of steps is the rank.
#'
#' By default an entry is measured against the largest entry of its own column of `x`, so the rank
#' does not depend on the columns' units, and the steps end when only rounding error is left:
#' `8 * max(dim(x), 64) * .Machine$double.eps`. Pivots follow the singular values only roughly. To
#' set a threshold on those, use [semi_rank()].
#'
#' @inheritParams semi_rank
#' @param tol `NULL`, or a number below 1 for measured data: the steps also end once no entry left
#'   is above `tol` times the largest entry of `x`.
#' @return A list of class `nonneg_wedderburn`, with the `rank` and the factors `w` and `h`. The
#'   largest entry of each column of `w` is 1.
#' @references Chu, M. T., Funderlic, R. E. and Golub, G. H. (1995). A rank-one reduction formula
#'   and its applications to matrix factorizations. *SIAM Review*, 37, 512--530.
#' @family exact ranks
#' @examples
#' x <- outer(1:5, 1:6, function(i, j) (i - j)^2)
#' reduction <- wedderburn(x)
#' reduction
#' all.equal(reduction$w %*% reduction$h, x)
#'
#' measured <- x + rnorm(30, sd = 1e-6)
#' wedderburn(measured)$rank
#' wedderburn(measured, tol = 1e-4)$rank
#' @export
wedderburn <- function(x, tol = NULL) {
  tol <- check_tolerance(tol, "tol")
  x <- as_exact_input(x)
  factors <- present_factors(native(cpp_wedderburn(x, tol, resolve_threads())), x)
  structure(c(list(rank = ncol(factors$w)), factors), class = "nonneg_wedderburn")
}

#' @export
print.nonneg_wedderburn <- function(x, ...) {
  say(sprintf(
    "%s has rank %s: it is `w %%*%% h`, the sum of %s.",
    matrix_text(x), format_count(x$rank), count_of(x$rank, "rank-one term")
  ))
  invisible(x)
}
