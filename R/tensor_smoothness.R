#' Smooth the factors of ordered modes
#'
#' For the `smooth` argument of [ntf_masked()]. Neighbouring levels of a smoothed mode, such as
#' hours or wavelengths, borrow from each other, so that even a wholly missing slice is filled.
#'
#' With \eqn{f} the observed fraction, \eqn{\lambda_r} a component's size and \eqn{a_r} its column
#' of unit length in a smoothed mode, that mode adds
#' \deqn{\mathrm{strength} \cdot f \sum_r \lambda_r^2 \|\mathrm{diff}(a_r)\|^2}{
#'   strength * f * sum_r lambda_r^2 ||diff(a_r)||^2}
#' to the sum of squared errors. It does not depend on the units of the data. Levels count as evenly
#' spaced. The `ridge` pulls a run of empty slices towards 0, over about `sqrt(strength / ridge)`
#' levels, so a long gap needs a greater strength: `"holdout"` finds it.
#'
#' @param modes The names or the numbers of the modes to smooth.
#' @param strength A non-negative number, or one for each of `modes`. `"holdout"` hides 15% of the
#'   observed entries, takes the power of ten from 1e-4 to 100 that predicts them best, and fits all
#'   entries with it. If a smoothed mode has empty slices, it also hides a like pattern of slices.
#' @param cyclic Whether the last level is a neighbour of the first, as with the hours of a day:
#'   `TRUE` or `FALSE`, one for each of `modes`, or the names of the cyclic ones.
#' @return An object of class `nonneg_smooth_penalty`.
#' @seealso [tv_constraint()]
#' @examples
#' smooth_penalty(c("day", "hour"), cyclic = "hour")
#'
#' data <- simulate_tensor(c(30, 30, 10), rank = 2, missing = 0.9)
#' ntf_masked(data$x, 2, smooth = smooth_penalty(1:2, strength = "holdout"))
#' @export
smooth_penalty <- function(modes, strength = 0.01, cyclic = FALSE) {
  if (missing(modes)) abort("`modes` is required: the names or numbers of the ordered modes.")
  modes <- check_modes(modes, "modes")
  structure(
    list(
      modes = modes, strength = check_strength(strength, modes),
      cyclic = check_cyclic(cyclic, modes)
    ),
    class = "nonneg_smooth_penalty"
  )
}

check_strength <- function(strength, modes) {
  if (identical(strength, "holdout")) return(strength)
  if (!is.numeric(strength) || !isTRUE(all(strength >= 0 & strength <= 1e8))) {
    abort_argument("strength", "numbers from 0 to 1e8, or \"holdout\"", strength)
  }
  unname(spread_by_mode(strength, as.character(modes), "strength", 0))
}

check_cyclic <- function(cyclic, modes) {
  if (is.character(cyclic) && all(cyclic %in% modes)) return(modes %in% cyclic)
  if (!is.logical(cyclic) || anyNA(cyclic)) {
    abort_argument("cyclic", "TRUE, FALSE or names among `modes`", cyclic)
  }
  unname(spread_by_mode(cyclic, as.character(modes), "cyclic", FALSE))
}

#' Bound the total variation of the factors
#'
#' For the `smooth` argument of [ntf_masked()]: problem (1) of Durand et al. It minimises the sum of
#' squared errors over components whose every column \eqn{a} in mode \eqn{n} has
#' \deqn{\|\mathrm{diff}(a)\|_p \le \rho_n C \|a\|_q.}{||diff(a)||_p <= rho_n C ||a||_q.}
#' A minimiser exists whenever the complexity \eqn{C} is below [max_complexity()].
#'
#' That limit comes from the pattern of holes and not from the data, so the bound often excludes the
#' true factors, and it does not keep filled values small. The fit's `constraint` field says on
#' which columns it is active. To fill gaps, prefer [smooth_penalty()].
#'
#' @inheritParams max_complexity
#' @param complexity A non-negative number. `NULL` means 0.9 of [max_complexity()], as in the paper;
#'   a complete tensor has no such limit, and needs a number.
#' @return An object of class `nonneg_tv_constraint`.
#' @inherit max_complexity references
#' @examples
#' data <- simulate_tensor(c(30, 30, 10), rank = 2, missing = 0.5)
#' ntf_masked(data$x, 2, smooth = tv_constraint(rho = c(1 / 30, 1 / 30, Inf)))
#' @export
tv_constraint <- function(rho, complexity = NULL, p = 2, q = p) {
  structure(
    list(
      rho = check_rho(rho),
      complexity = if (!is.null(complexity)) check_number(complexity, "complexity", min = 0),
      p = check_number(p, "p", min = 1, finite = FALSE),
      q = check_number(q, "q", min = 1, finite = FALSE)
    ),
    class = "nonneg_tv_constraint"
  )
}

#' HALS with ADMM for the total-variation constraint
#'
#' For the `solver` argument of [ntf_masked()], under [tv_constraint()] with any `p` and `q`. As in
#' Durand et al., each column is updated in turn by the alternating direction method of multipliers,
#' which projects its differences onto a ball of the `p`-norm, and then its size is refitted.
#'
#' The paper normalises the column inside each iteration, which can raise the error. Here the column
#' stays on the plane tangent to the unit sphere, and a step that does not lower the error is not
#' taken. So the objective never rises and the factors are always feasible.
#'
#' @param max_iter A whole number: the most ADMM iterations for one column in one sweep.
#' @param tol A number: the relative residual at which they stop.
#' @param extrapolate `TRUE` speeds up the sweeps as `"cd"` does; the paper does not.
#' @return A list of class `nonneg_solver`.
#' @inherit max_complexity references
#' @examples
#' data <- simulate_tensor(c(20, 20, 10), rank = 2, missing = 0.5)
#' ntf_masked(
#'   data$x, 2,
#'   smooth = tv_constraint(c(1, 1, Inf), complexity = 0.1, p = Inf, q = 2),
#'   solver = admm_solver(extrapolate = TRUE)
#' )
#' @export
admm_solver <- function(max_iter = 200, tol = 1e-7, extrapolate = FALSE) {
  new_solver(
    "admm",
    max_iter = check_count(max_iter, "max_iter", max = 1e4), tol = check_number(tol, "tol", 0, 1),
    extrapolate = check_flag(extrapolate, "extrapolate")
  )
}
