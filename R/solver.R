#' The Lp paper's solver
#'
#' Majorization-minimization for [loss_lp()] with \eqn{p \le 1}: each half iteration bounds the loss
#' by a weighted \eqn{\ell_1} loss, smooths that, and takes `steps` of Nesterov's optimal gradient
#' method. At \eqn{p = 1} this is Manhattan NMF. It is here for comparison: the default, `"irls"`,
#' is faster and ends lower.
#'
#' As printed, the method's weights do not bound the loss and its step is too long, so that the
#' objective rises. This is the corrected form, with the smoothing tied to the size of the
#' residuals.
#'
#' @param steps A whole number of gradient steps in each half iteration.
#' @return A list of class `nonneg_solver`, for the `solver` of [nmf()].
#' @references Guan N, Tao D, Luo Z, Shawe-Taylor J (2012). MahNMF: Manhattan non-negative matrix
#'   factorization. arXiv:1207.3438.
#' @examples
#' nmf(volcano, 2, loss = loss_lp(0.5), solver = ogm_solver(steps = 20))
#' @export
ogm_solver <- function(steps = 50) new_solver("ogm", steps = check_count(steps, "steps"))

#' The projected gradient solver
#'
#' Lin's alternating projected gradient, for least squares. Each half iteration takes `steps` of
#' \eqn{h \leftarrow \max(0, h - a \nabla)}, with one length \eqn{a} for the whole factor. It is
#' here for comparison: the default, `"cd"`, is much faster.
#'
#' Chouh's thesis lists these four rules. Its own "Algorithme 2 PG" for semi-NMF is not this method
#' but exact coordinate descent, which is `solver = "cd"`.
#'
#' @param rule How each step's length is chosen:
#' * `"armijo"`: the last length, multiplied or divided by 10 until it is the longest that gains 1%
#'   of what its slope promises.
#' * `"golden"`: a golden-section search along the projected path.
#' * `"parabola"`: the lowest point of the parabola that is tangent to that path, halved if the
#'   objective would rise.
#' * `"fixed"`: always `size`.
#' @param steps A whole number of gradient steps in each half iteration.
#' @param size A number above 0 and at most 2: the fixed length, or Armijo's first one. Its unit is
#'   \eqn{1 / L}, where \eqn{L} is the largest absolute row sum of the Hessian, so a fixed step
#'   never raises the objective.
#' @return A list of class `nonneg_solver`, for the `solver` of [nmf()] and [snmf()].
#' @references Lin CJ (2007). Projected gradient methods for nonnegative matrix factorization.
#'   *Neural Computation*, 19(10), 2756-2779.
#' @examples
#' budget <- fit_control(tol = 0, max_iter = 20)
#' sapply(c("armijo", "golden", "parabola", "fixed"), function(rule) {
#'   nmf(volcano, 3, solver = pg_solver(rule), control = budget)$relative_error
#' })
#' @export
pg_solver <- function(rule = "armijo", steps = 10, size = 1) {
  if (check_number(size, "size", max = 2) <= 0) abort_argument("size", "above 0", size)
  new_solver(
    "pg",
    rule = check_choice(rule, "rule", c("armijo", "golden", "parabola", "fixed")),
    steps = check_count(steps, "steps"), size = as.double(size)
  )
}

new_solver <- function(name, ...) {
  solver <- list(name = name, ...)
  class(solver) <- "nonneg_solver"
  solver
}

# Each solver of the matrix models: how its name alone makes it, and which problems it takes.
matrix_solvers <- list(
  cd = list(takes = function(loss, signed_basis) TRUE),
  irls = list(
    takes = function(loss, signed_basis) loss$family != "beta",
    needs = "least squares or an Lp loss"
  ),
  mu = list(
    takes = function(loss, signed_basis) loss$family != "lp",
    needs = "least squares or a beta-divergence"
  ),
  pg = list(
    make = pg_solver,
    takes = function(loss, signed_basis) loss$family == "squares", needs = "least squares"
  ),
  anls = list(
    takes = function(loss, signed_basis) loss$family == "squares", needs = "least squares"
  ),
  ogm = list(
    make = ogm_solver,
    takes = function(loss, signed_basis) loss$family == "lp" && loss$power <= 1 && !signed_basis,
    needs = "`nmf()` and an Lp loss with p at most 1"
  )
)

resolve_solver <- function(solver, loss, signed_basis) {
  name <- if (inherits(solver, "nonneg_solver")) solver$name else solver
  name <- check_choice(name, "solver", c("auto", "hals", names(matrix_solvers)))
  if (name == "auto") return(new_solver(if (loss$family == "lp") "irls" else "cd"))
  if (name == "hals") name <- "cd"
  entry <- matrix_solvers[[name]]
  if (!entry$takes(loss, signed_basis)) {
    abort("`solver = \"%s\"` needs %s, not the %s loss.", name, entry$needs, quote_text(loss$name))
  }
  if (is.list(solver)) solver else if (is.null(entry$make)) new_solver(name) else entry$make()
}
