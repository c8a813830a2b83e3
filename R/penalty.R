#' Sparse or shrunken components
#'
#' An elastic-net `penalty` for [nmf()] and [snmf()]. It is built so that shrinking one factor and
#' inflating the other cannot evade it, and so that a strength means the same in any units.
#'
#' With basis vectors \eqn{w_k} and their scores \eqn{h_k}, a penalty on the scores adds to the loss
#' \deqn{\sum_k l_1 s_1 \|w_k\|_2 \|h_k\|_1 + l_2 s_2 \|w_k\|_2^2 \|h_k\|_2^2.}
#' One on the basis exchanges \eqn{w_k} and \eqn{h_k}, and one on both adds the two.
#'
#' Under least squares, \eqn{s_2} is the observed fraction of the cells, and \eqn{s_1} is the least
#' value at which `l1 = 1` makes all of that factor zero at the start. Under a loss of degree
#' \eqn{d} (the \eqn{\beta} or \eqn{p}), both are multiplied by \eqn{s^{d - 2}}, where \eqn{s} is
#' the data's root mean square. A fit keeps them as `fit$settings$l1_scale` and `$l2_scale`. `ridge`
#' adds `ridge` \eqn{\times s_2 \sum_k \|w_k\|_2^2 \|h_k\|_2^2} in the same way.
#'
#' A component that the penalty removes stays removed, and is returned as zeros.
#'
#' @param l1 A non-negative number, which makes entries exactly 0. Try 0.01 to 0.1.
#' @param l2 A non-negative number, which shrinks the components and evens out their sizes.
#' @param on `"scores"`, `"basis"`, or both (also written `"both"`).
#' @return A list of class `nonneg_penalty`.
#' @examples
#' mean(nmf(volcano, 4)$h == 0)
#' mean(nmf(volcano, 4, penalty = elastic_net(l1 = 0.05))$h == 0)
#' @export
elastic_net <- function(l1 = 0, l2 = 0, on = "scores") {
  factors <- c("basis", "scores")
  if (!is.character(on) || length(on) == 0 || !all(on %in% c(factors, "both"))) {
    abort_argument("on", "\"scores\", \"basis\" or both", on)
  }
  structure(
    list(
      l1 = check_number(l1, "l1", 0, 1e6), l2 = check_number(l2, "l2", 0, 1e6),
      on = if ("both" %in% on) factors else intersect(factors, on)
    ),
    class = "nonneg_penalty"
  )
}

# As the engine takes them: l1 for the basis and for the scores, and l2 in all.
penalty_strengths <- function(penalty) {
  if (is.null(penalty)) return(list(l1 = c(0, 0), l2 = 0))
  if (!inherits(penalty, "nonneg_penalty")) {
    abort_argument("penalty", "made by `elastic_net()`", penalty)
  }
  list(l1 = penalty$l1 * c("basis", "scores") %in% penalty$on, l2 = penalty$l2 * length(penalty$on))
}
