#' Binary matrix factorization
#'
#' Finds `w` and `h` of 0 and 1 with `x ~ w %*% h`, for data of 0 and 1. Each component is a block:
#' a set of features that a set of samples all have.
#'
#' The fit minimises \eqn{\|x - w h\|^2} with the ordinary product, so a cell that two blocks cover
#' is fitted as 2. As in the paper's thresholding method, it starts from a non-negative fit that is
#' cut at the best threshold. Then each sample, and each feature, gets its best bits given the other
#' factor, by a search of bounded size. A fit has converged when that changes nothing, and then no
#' single flip of a bit improves it.
#'
#' @inheritParams orthogonal_nmf
#' @param x A matrix of 0 and 1, or of `FALSE` and `TRUE`, without `NA`, in any form that [nmf()]
#'   takes.
#' @param init How to start the non-negative fit. `"auto"` is `"nndsvd"`. Or the name of another
#'   [start][kmeans_init]. A list with the matrices `w`, `h` or both, or an earlier fit, stands in
#'   for the non-negative fit.
#' @return A [fit][nonneg_fit] of class `nonneg_binary_nmf`, with the largest block first.
#'   `predict()` gives the best bits for each new sample.
#' @references Zhang Z, Li T, Ding C, Zhang X (2007). Binary matrix factorization with applications.
#'   *Proceedings of the IEEE International Conference on Data Mining*, 391-400.
#' @family models of a special form
#' @examples
#' set.seed(1)
#' blocks <- diag(3)[rep(1:3, each = 6), ] %*% matrix(rbinom(3 * 30, 1, 0.4), 3)
#' x <- abs(blocks - (runif(length(blocks)) < 0.05))
#' fit <- binary_nmf(x, 3)
#' c(noisy = sum(x != blocks), fitted = sum(fitted(fit) != blocks))
#' @export
binary_nmf <- function(x, rank, samples = NULL, init = "auto", starts = 1, control = NULL) {
  arguments <- as.list(environment())
  model <- list(
    name = "binary_nmf", signed_basis = FALSE, check = check_binary, init = new_init("nndsvd")
  )
  fit_formed(model, arguments, names(match.call()))
}

check_binary <- function(data, name) {
  if (data$range[1] >= 0 && data$range[2] <= 1 && data$least_positive >= 1) return()
  values <- stored_values(data$x)
  abort("`%s` must hold only 0 and 1, but it has %s.", name, describe(values[!values %in% 0:1][1]))
}
