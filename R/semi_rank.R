#' The semi-non-negative rank, with a certificate
#'
#' Finds the least number of components for which `x = w %*% h` holds exactly with `h >= 0` and `w`
#' free, factors of that size, and a proof that you can check in one line.
#'
#' The semi-non-negative rank equals the usual rank if the non-zero columns of `x` lie in an open
#' half-space. If they do not, their convex hull holds the origin, and it is one more. Neither rank
#' depends on the lengths of the columns, so each is scaled to length 1 first: singular values,
#' distances and errors on this page all refer to the scaled columns.
#'
#' The page is written for samples in columns. With `samples = "rows"`, `x` is still `w %*% h`, but
#' it is `w` that is non-negative, and the certificate is about `t(x)`.
#'
#' @section Close to the boundary:
#' When the origin is near the boundary of the hull, a small change in `x` changes the answer. The
#' result is then marked `fragile`, with a warning of class `nonneg_fragile`. Near means within
#' 1e-8, or within the error that `tol` has discarded. From outside the hull that is always
#' detected. From inside it is tested in one direction, away from the mean of the columns.
#'
#' The verdict and the certificate are reliable down to a margin of about 1e-12; a hull within 1e-13
#' of the origin is taken to hold it. Factors of the usual rank have an error of about
#' `.Machine$double.eps / margin`, so below a margin of 1e-8 the result also holds `stable`:
#' accurate factors with one more component.
#'
#' @section Methods:
#' `"active_set"` finds the point of the hull nearest to the origin, by the dual method of Goldfarb
#' and Idnani. It suits any size.
#'
#' `"fourier_motzkin"` is the route of Chouh's thesis: [wedderburn()], elimination of one unknown at
#' a time with Chernikov's rule to prune, and back-substitution. The number of inequalities
#' explodes, at about rank 6 with 30 columns, so it stops with an error rather than go past
#' 5 million pairs of inequalities or 2 million new coefficients. Its `alpha` is valid but does not
#' attain the margin, and its factors are less accurate for that.
#'
#' @param x A numeric matrix, data frame or sparse matrix with finite entries. A sparse matrix is
#'   made dense, and refused if memory is too small for that.
#' @param samples `"columns"` or `"rows"`: which of them are to have non-negative scores. The
#'   default is rows for a data frame, `dfm` or `DocumentTermMatrix`, and otherwise columns.
#' @param tol `NULL`, or a number below 1 for measured data: singular values up to `tol` times the
#'   largest count as zero. The default, and the least that has an effect, is the level of rounding
#'   error, `max(dim(x), 64) * .Machine$double.eps`.
#' @param method `"active_set"` or `"fourier_motzkin"`.
#' @param zero_tol A number below 1: columns up to `zero_tol` times as long as the longest count as
#'   zero. By default only exact zeros do, so a column of pure noise is a direction like any other.
#' @return A list of class `nonneg_semi_rank`:
#' \describe{
#'   \item{`rank`, `semi_rank`}{The usual and the semi-non-negative rank; both 0 for a zero matrix.}
#'   \item{`w`, `h`}{Factors with `semi_rank` components. The basis vectors have length 1.}
#'   \item{`residual`}{The largest error of a column of `w %*% h`, relative to its length.}
#'   \item{`margin`}{The distance from the origin to the hull: 0 if the hull holds it, and `Inf` for
#'     a zero matrix.}
#'   \item{`certificate`}{A list with one vector, which has been verified on `x`. If the ranks are
#'     equal it is `alpha`, and `crossprod(x, alpha)` is positive for every non-zero column.
#'     Otherwise it is `weights`: they are non-negative, sum to 1 and are 0 on zero columns, and
#'     `x %*% weights` is 0, to within rounding or what `tol` has discarded.}
#'   \item{`fragile`, `stable`}{See "Close to the boundary". `stable` is `NULL`, or a list of `w`
#'     and `h`.}
#'   \item{`plane`}{Two coordinates for each column, `NA` if it is zero, which
#'     [plot()][plot.nonneg_semi_rank] draws.}
#'   \item{`samples`, `method`}{The choices made.}
#' }
#' @references
#' Chouh, M., Hanafi, M. and Boukhetala, K. (2015). Semi-nonnegative rank for real matrices and its
#' connection to the usual rank. *Linear Algebra and its Applications*, 466, 27--37.
#'
#' Goldfarb, D. and Idnani, A. (1983). A numerically stable dual method for solving strictly convex
#' quadratic programs. *Mathematical Programming*, 27, 1--33.
#' @family exact ranks
#' @examples
#' x <- rbind(c(2, -1, 1, 0), c(-1, 2, 1, 3))
#' result <- semi_rank(x)
#' result
#' all(crossprod(x, result$certificate$alpha) > 0)
#' all.equal(result$w %*% result$h, x)
#'
#' # Centred samples surround the origin, which costs one more component.
#' centred <- x - rowMeans(x)
#' result <- semi_rank(centred)
#' result
#' zapsmall(cbind(centred, centred %*% result$certificate$weights))
#'
#' # In a data frame the samples are the rows.
#' semi_rank(iris[1:4])
#' @export
semi_rank <- function(x, samples = NULL, tol = NULL, method = "active_set", zero_tol = 0) {
  samples <- resolve_samples(samples, x)
  tol <- check_tolerance(tol, "tol")
  method <- check_choice(method, "method", c("active_set", "fourier_motzkin"))
  zero_tol <- check_tolerance(zero_tol, "zero_tol")
  x <- as_exact_input(x)
  in_rows <- samples == "rows"
  by_column <- if (in_rows) t(x) else x

  found <- native(
    cpp_semi_rank(by_column, tol, zero_tol, method == "fourier_motzkin", resolve_threads())
  )
  factors <- present_factors(found$factors, x, in_rows)
  plane <- matrix(NA_real_, ncol(by_column), 2, dimnames = list(colnames(by_column), NULL))
  plane[found$columns, ] <- found$plane
  certificate <- if (length(found$alpha) > 0) {
    list(alpha = stats::setNames(found$alpha, rownames(by_column)))
  } else {
    list(weights = stats::setNames(found$weights, colnames(by_column)))
  }
  result <- structure(
    list(
      rank = found$rank, semi_rank = ncol(factors$w), w = factors$w, h = factors$h,
      residual = found$residual, margin = found$margin, certificate = certificate,
      fragile = found$fragile,
      stable = if (length(found$stable$w) > 0) present_factors(found$stable, x, in_rows),
      plane = plane, samples = samples, method = method
    ),
    class = "nonneg_semi_rank"
  )
  if (length(found$faint_rows) > 0) warn_faint(found$faint_rows, rownames(by_column), in_rows)
  if (result$fragile) warn_fragile(result, found$resolution)
  result
}

warn_faint <- function(features, names, in_rows) {
  first <- if (is.null(names)) features[1] else quote_text(names[features[1]])
  warn(
    paste(
      "`x` has %s too small beside the others to tell from rounding error, starting with %s %s.",
      "If the values are real, rescale them, or the ranks may be too low."
    ),
    count_of(length(features), "feature"), if (in_rows) "column" else "row", first
  )
}

warn_fragile <- function(result, resolution) {
  distance <- if (result$margin > 0) result$margin else resolution
  other <- if (result$semi_rank > result$rank) result$rank else result$rank + 1L
  advice <- if (!is.null(result$stable)) {
    sprintf(
      " The factors are accurate to %.1g; `stable` has accurate ones with one more component.",
      result$residual
    )
  }
  warn(
    paste(
      "The answer is fragile: the origin is within %.2g of the boundary of the samples' hull, so a",
      "relative change of that size in `x` could make the semi-non-negative rank %d.%s"
    ),
    distance, other, advice %||% "",
    class = "nonneg_fragile"
  )
}

#' @export
print.nonneg_semi_rank <- function(x, ...) {
  if (x$rank == 0) {
    say(matrix_text(x), "is zero, so its rank and its semi-non-negative rank are 0.")
    return(invisible(x))
  }
  in_rows <- x$samples == "rows"
  if (x$semi_rank == x$rank) {
    reason <- sprintf("lie in an open half-space, with margin %.3g.", x$margin)
    check <- paste(if (in_rows) "x %*% alpha" else "crossprod(x, alpha)", "> 0")
  } else {
    reason <- "have the origin in their convex hull, which costs one more component."
    check <- paste(if (in_rows) "crossprod(x, weights)" else "x %*% weights", "= 0")
  }
  say(
    sprintf(
      "%s has rank %s and semi-non-negative rank %s: its non-zero %s %s",
      matrix_text(x), format_count(x$rank), format_count(x$semi_rank), x$samples, reason
    ),
    if (x$fragile) "The answer is fragile: the origin is close to the boundary of their hull."
  )
  cat(
    sprintf("Factors:     x = w %%*%% h with %s >= 0", if (in_rows) "w" else "h"),
    sprintf(" (relative error %.1g)\n", x$residual),
    sprintf("Certificate: %s\n", check),
    sep = ""
  )
  invisible(x)
}
