#' The features that mark each component
#'
#' The heaviest features of a component are often heavy in all the others too: common words,
#' housekeeping genes. Ranking by exclusivity finds those that set it apart.
#'
#' A feature's `weight` is its entry in the basis vector, scaled to length 1 (sum 1 under the KL
#' loss). Its `exclusivity` in component \eqn{k} is \eqn{|w_k| / (\sum_l |w_l| + c)}: the
#' component's share of the feature's weight. The constant \eqn{c} is the mean of that sum over the
#' features. It keeps a rare feature, which may be in one component by chance, from the top. In a
#' basis of any sign, features are ranked by absolute weight.
#'
#' @inheritParams clusters
#' @param n A whole number of features for each component, or `Inf` for all.
#' @param by `"weight"` or `"exclusivity"`.
#' @param of `"features"`; or `"samples"`, for those that show each component best; or the name or
#'   number of a tensor's mode.
#' @return A data frame with `n` rows for each component, best first: `component` (a factor),
#'   `feature` (its name, or its number if there are no names), `weight` and `exclusivity`.
#' @examples
#' fit <- nmf(USArrests, 2)
#' top_features(fit, 2)
#' top_features(fit, 2, by = "exclusivity")
#' @export
top_features <- function(fit, n = 10, by = "weight", of = "features") {
  weight <- profiles_in(check_any_fit(fit), find_mode(fit, of))
  n <- if (identical(n, Inf)) nrow(weight) else min(check_count(n, "n"), nrow(weight))
  by <- check_choice(by, "by", c("weight", "exclusivity"))
  totals <- rowSums(abs(weight))
  exclusivity <- abs(weight) * reciprocal(totals + mean(totals))
  top <- largest_cells(if (by == "weight") abs(weight) else exclusivity, n)
  list2DF(list(
    component = factor(top[, 2], seq_len(ncol(weight)), colnames(weight)),
    feature = rownames(weight)[top[, 1]] %||% top[, 1],
    weight = weight[top], exclusivity = exclusivity[top]
  ))
}

# The indices of each column's `n` largest values.
largest_cells <- function(values, n) {
  columns <- seq_len(ncol(values))
  dimnames(values) <- NULL
  rows <- lapply(columns, function(k) {
    column <- values[, k]
    candidates <- which(column >= -sort.int(-column, partial = n)[n])
    candidates[order(column[candidates], decreasing = TRUE)[seq_len(n)]]
  })
  cbind(unlist(rows), rep(columns, each = n))
}
