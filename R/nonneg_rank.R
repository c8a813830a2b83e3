#' Bounds on the non-negative rank
#'
#' Brackets the least number of components for which `x = w %*% h` holds exactly with `w >= 0` and
#' `h >= 0`, and returns the smallest such factorization that it finds. The problem is NP-hard, so
#' the rank is known only where the bounds meet.
#'
#' The lower bound is the greater of the usual rank and a bound from the pattern of zeros. Each
#' component is positive on a rectangle of entries that avoids the zeros of `x`, so there are at
#' least as many components as it takes rectangles to cover the positive entries. That number is
#' computed for small matrices, and bounded from below for large ones.
#'
#' The upper bound is the size of a witness. These are tried in turn until the bounds meet:
#' \describe{
#'   \item{`"identity"`}{`x` times an identity matrix.}
#'   \item{`"separable"`}{The extreme columns of `x`, or its extreme rows, of which the others are
#'     non-negative combinations. This settles every matrix of rank 2 or less, and every one with
#'     as many extreme columns or rows as its rank.}
#'   \item{`"reduction"`}{Greedy [wedderburn()] steps that keep the residual non-negative, each
#'     with a row or a column of the residual as one of its factors.}
#'   \item{`"search"`}{Least-squares [nmf()] at sizes between the bounds, from random starts
#'     and from earlier fits with two components redrawn. Gauss-Newton steps finish a near fit.}
#' }
#' That one of them fails proves nothing. A witness is accepted if, with the largest entry of each
#' row and column scaled to 1, it reproduces every column to a relative error of 1e-11. Measured
#' data nearly always has full rank, and so full non-negative rank.
#'
#' Blocks of `x` that share no row or column are bounded separately. Every stage is limited to a
#' fixed amount of arithmetic, not of time, so [set.seed()] repeats the result. A gap that stays
#' open can cost many seconds. On a large matrix the default affords few runs, or none.
#'
#' @param x A numeric matrix, data frame or sparse matrix with finite, non-negative entries. A
#'   sparse matrix is made dense, and refused if memory is too small for that.
#' @param starts A whole number: the most runs that the search makes at each size. Its limit on
#'   arithmetic grows in proportion. With 0 there is no search, and no randomness.
#' @return A list of class `nonneg_nonneg_rank`:
#' \describe{
#'   \item{`lower`, `upper`}{The bounds.}
#'   \item{`exact`}{Whether they meet.}
#'   \item{`rank`}{The usual rank.}
#'   \item{`w`, `h`}{Non-negative factors with `upper` components. The columns of `w` have
#'     length 1.}
#'   \item{`witness`}{Where the factors came from; for several blocks, the latest in the list.}
#' }
#' @references Dong, B., Lin, M. and Chu, M. T. (2008). Nonnegative rank factorization via rank
#'   reduction. Preprint.
#' @family exact ranks
#' @examples
#' # Rank 3, but no rectangle covers more than two of the eight positive entries.
#' x <- rbind(c(1, 1, 0, 0), c(1, 0, 1, 0), c(0, 1, 0, 1), c(0, 0, 1, 1))
#' nonneg_rank(x)
#'
#' set.seed(1)
#' distances <- outer(1:6, 1:6, function(i, j) (i - j)^2)
#' bounds <- nonneg_rank(distances)
#' bounds
#' all.equal(bounds$w %*% bounds$h, distances)
#' @export
nonneg_rank <- function(x, starts = 200) {
  starts <- check_count(starts, "starts", min = 0)
  x <- as_exact_input(x)
  if (min(x) < 0) {
    abort_entry(x, x < 0, "non-negative numbers", " For mixed signs, use `semi_rank()`.")
  }
  found <- native(cpp_nonneg_rank(x, starts, if (starts > 0) draw_seed() else 0, resolve_threads()))
  factors <- present_factors(found$factors, x)
  upper <- ncol(factors$w)
  structure(
    list(
      lower = found$lower, upper = upper, exact = found$lower == upper, rank = found$rank,
      w = factors$w, h = factors$h, witness = found$witness
    ),
    class = "nonneg_nonneg_rank"
  )
}

#' @export
print.nonneg_nonneg_rank <- function(x, ...) {
  bounds <- if (x$exact) {
    paste("exactly", format_count(x$upper))
  } else {
    paste("between", format_count(x$lower), "and", format_count(x$upper))
  }
  witness <- switch(x$witness,
    identity = "the trivial one",
    separable = "made of extreme columns or rows",
    reduction = "found by rank reduction",
    search = "found by search"
  )
  say(sprintf(
    "%s has rank %s and non-negative rank %s.", matrix_text(x), format_count(x$rank), bounds
  ))
  reason <- if (x$lower > x$rank) "the pattern of zeros" else "the rank"
  cat(
    sprintf("At least %s: from %s\n", format_count(x$lower), reason),
    sprintf("At most %s:  the factorization w %%*%% h, %s\n", format_count(x$upper), witness),
    sep = ""
  )
  invisible(x)
}
