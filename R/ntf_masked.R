#' Non-negative factorization of an incomplete tensor
#'
#' Writes an array with gaps as a sum of non-negative rank-one terms (the CP or PARAFAC model). Each
#' component has a profile in every mode: which sites, which days, which hours. The components can
#' be read, and they fill the gaps.
#'
#' With \eqn{a_r^{(n)}}{a_rn} the column of component \eqn{r} in mode \eqn{n}, of length 1, and
#' \eqn{f} the observed fraction, the fit minimises
#' \deqn{\sum_{i\ \mathrm{observed}} \omega_i \Big(x_i - \sum_r \lambda_r \prod_n
#'   a_{r,i_n}^{(n)}\Big)^2 + \mathrm{ridge} \cdot f \sum_r \lambda_r^2,}{
#'   sum_i w_i (x_i - sum_r lambda_r prod_n a_rn[i_n])^2 + ridge * f * sum_r lambda_r^2,}
#' with any [smooth_penalty()] added, or subject to a [tv_constraint()]. Without the ridge a
#' minimiser need not exist, and filled values can grow without bound. Slightly negative readings
#' are taken for noise.
#'
#' If under a tenth of the cells are observed, time and memory follow the observed entries.
#' Otherwise the tensor is held as an array, and is fastest when complete or when whole fibres are
#' missing.
#'
#' @param x A numeric array with two or more modes, in which `NA` and `NaN` are missing; the result
#'   of [as_tensor()]; or any matrix that [nmf()] takes.
#' @param rank A whole number of components. It may exceed the size of a mode.
#' @param mask A logical array shaped like `x`, `TRUE` where a cell is observed.
#' @param smooth `NULL`, a [smooth_penalty()] or a [tv_constraint()].
#' @param solver `"cd"` (also `"hals"`) is extrapolated coordinate descent, whose objective never
#'   rises. Under [tv_constraint()] it takes `p = q = 2`, and `p = 1` with `q` 1 or 2. `"admm"` or
#'   [admm_solver()] is the method of Durand et al., for any `p` and `q`. `"wopt"` is CP-WOPT, by
#'   R's L-BFGS-B, which takes no [tv_constraint()]. `"auto"` is `"cd"` wherever that applies, and
#'   otherwise ADMM with extrapolation.
#' @param init How to start. `"auto"` runs 4 to 16 random starts, more for a smaller problem, and
#'   drops all but the best within 28 iterations, which are not counted. These take a stronger
#'   ridge where entries are very few. `"random"` is one random start. `"svd"` takes the
#'   non-negative parts of each mode's singular vectors. A list of matrices, by mode, is used as
#'   given. An earlier fit goes on from where it stopped, with its own `smooth`, `solver`, `ridge`
#'   and `fixed` unless you give others.
#' @param weights A non-negative array shaped like `x`, which is scaled to mean 1 over the observed
#'   entries. An entry of weight 0 is not observed. For an `x` from [as_tensor()], also another such
#'   object, or a number for each of its entries.
#' @param ridge A non-negative number. The default is 0.001 times the missing fraction; under
#'   [tv_constraint()] or `"wopt"` it is 0, as in their papers.
#' @param fixed Known profiles, such as pure spectra: a list of matrices, named by mode or with
#'   `NULL` for the other modes. A matrix with `k` columns holds that mode of the first `k`
#'   components, which are returned first and unchanged.
#' @param control A [fit_control()]. The defaults are `tol = 1e-6` and `max_iter = 10000`.
#' @inheritParams nmf
#' @return A [fit][nonneg_fit] of class `nonneg_ntf_masked`, which has in place of `w` and `h`:
#' * `factors`: a matrix for each mode, with a row for each level and a column for each component.
#'   Columns have length 1; under [tv_constraint()], in its `q`-norm.
#' * `lambda`: the components' sizes, the largest first.
#' * `unidentified`: for each mode, the slices with nothing observed and no neighbours to borrow
#'   from.
#' * `constraint`, under [tv_constraint()]: the `complexity` used, its `maximum` from
#'   [max_complexity()], each mode's `bound`, and `active`, a logical matrix of modes by components.
#' * `holdout`, if that chose the smoothing: the relative `error` for each `strength`.
#' @references
#' Durand A, Roueff F, Jicquel J-M, Paul N. Factorisation non-negative de tenseurs partiellement
#' observes sous contrainte de regularite.
#'
#' Acar E, Dunlavy DM, Kolda TG, Morup M (2011). Scalable tensor factorizations for incomplete data.
#' *Chemometrics and Intelligent Laboratory Systems*, 106(1), 41-56.
#' @seealso `vignette("tensors")`, [plot.nonneg_fit()], [predict.nonneg_tensor()],
#'   [summary.nonneg_tensor()], [impute()], [match_components()]
#' @examples
#' data <- simulate_tensor(c(time = 40, wavelength = 30, sample = 20), rank = 3, missing = 0.8)
#' fit <- ntf_masked(data$x, rank = 3)
#' fit
#' plot(fit)
#' match_components(fit, data)
#'
#' # Growth curves in a long table: some chicks were not weighed to the end
#' chicks <- as_tensor(ChickWeight, weight ~ Chick + Time)
#' fit <- ntf_masked(chicks, 2, smooth = smooth_penalty("Time"))
#' round(impute(fit, chicks)[1:3, ])
#' @export
ntf_masked <- function(x, rank, mask = NULL, smooth = NULL, solver = "auto", init = "auto",
                       starts = 1, weights = NULL, ridge = NULL, fixed = NULL, control = NULL) {
  given <- names(match.call())
  check_given(c("x", "rank"), given)
  choices <- list(smooth = smooth, solver = solver, ridge = ridge, fixed = fixed)
  if (inherits(init, "nonneg_tensor")) choices <- inherit_tensor_settings(choices, init, given)
  control <- resolve_control(control, tol = 1e-6)
  rank <- check_count(rank, "rank")
  input <- tensor_input(x, mask, weights)
  check_memory(tensor_bytes(input, rank), "This fit")

  smooth <- check_smooth(choices$smooth)
  search <- tensor_start(init, rank, input)
  search$starts <- check_count(starts, "starts", max = 1e6)
  search$solver <- tensor_solver(choices$solver, smooth)
  model <- c(list(
    rank = rank, ridge = tensor_ridge(choices$ridge, smooth, search$solver),
    fixed = tensor_fixed(choices$fixed, rank, input)
  ), smoothness_by_mode(smooth, input))

  seed <- draw_seed()
  if (identical(smooth$strength, "holdout")) {
    model <- choose_strength(input, model, search, control, seed)
  }
  result <- run_tensor(input, model, search, control, seed)
  warn_of_negative_cells(result$negative_share)
  fit <- new_tensor_fit(result, input, model, search, control)
  warn_of_empty_slices(fit)
  warn_if_unconverged(fit, control)
  fit
}

run_tensor <- function(input, model, search, control, seed, label = "Fitting") {
  with_progress(control, label, function(report) {
    native(cpp_fit_tensor(input, model, search, control, seed, report))
  })
}

inherit_tensor_settings <- function(choices, fit, given) {
  earlier <- check_fit(fit)$settings[c("smooth", "solver", "ridge")]
  earlier["fixed"] <- list(Map(
    function(factor, count) if (count > 0) factor[, seq_len(count), drop = FALSE],
    fit$factors, fit$settings$fixed
  ))
  # The defaults of these two depend on the kind of smoothness.
  if ("smooth" %in% given && !identical(class(choices$smooth), class(earlier$smooth))) {
    earlier[c("solver", "ridge")] <- NULL
  }
  inherited <- setdiff(names(earlier), given)
  choices[inherited] <- earlier[inherited]
  choices
}

# The data for each mode or in two precisions, some copies of the factors, and Gram matrices.
tensor_bytes <- function(input, rank) {
  per_value <- if (is.null(input$index)) 24 else 4 * length(input$dim) * (length(input$dim) + 1)
  per_value * length(input$value) + 120 * sum(as.double(input$dim)) * rank + 1000 * rank^2
}

tensor_solver <- function(solver, smooth) {
  name <- if (inherits(solver, "nonneg_solver")) solver$name else solver
  name <- check_choice(name, "solver", c("auto", "cd", "hals", "admm", "wopt"))
  if (name == "admm") return(if (is.list(solver)) solver else admm_solver())
  if (is_constraint(smooth)) return(constraint_solver(name, smooth))
  new_solver(if (name == "wopt") name else "cd")
}

constraint_solver <- function(name, constraint) {
  if (name == "wopt") {
    abort("`solver = \"wopt\"` takes no `tv_constraint()`. Use \"cd\" or \"admm\".")
  }
  orders <- c(constraint$p, constraint$q)
  if (all(orders %in% 1:2) && orders[1] <= orders[2]) return(new_solver("cd"))
  if (name == "auto") return(admm_solver(extrapolate = TRUE))
  abort(
    "`solver = \"cd\"` needs (p, q) = (2, 2), (1, 1) or (1, 2), not (%s). Use \"admm\".",
    toString(orders)
  )
}

# NULL leaves the default, which depends on the observed fraction, to C++.
tensor_ridge <- function(ridge, smooth, solver) {
  if (!is.null(ridge)) return(check_number(ridge, "ridge", 0, 1e6))
  if (is_constraint(smooth) || solver$name == "wopt") 0
}

tensor_start <- function(init, rank, input) {
  if (is.character(init)) {
    init <- check_choice(init, "init", c("auto", "random", "svd"))
    return(list(init = init, given = vector("list", length(input$dim))))
  }
  if (inherits(init, "nonneg_tensor")) {
    init <- mode_factors(init)
  } else if (!is.list(init) || is.object(init)) {
    abort_argument("init", "a start's name, a list of matrices by mode, or an earlier fit", init)
  }
  given <- factors_by_mode(init, input, "init")
  for (count in setdiff(unlist(lapply(given, ncol)), rank)) {
    abort("`init` must have %s, not %s.", count_of(rank, "component"), count)
  }
  list(init = "given", given = given)
}

tensor_fixed <- function(fixed, rank, input) {
  if (is.null(fixed)) return(vector("list", length(input$dim)))
  if (!is.list(fixed) || is.object(fixed)) {
    abort_argument("fixed", "a list of matrices by mode", fixed)
  }
  fixed <- factors_by_mode(fixed, input, "fixed")
  for (known in Filter(Negate(is.null), fixed)) {
    if (ncol(known) > rank) {
      count <- count_of(ncol(known), "fixed component")
      abort("`rank` must count the %s, but it is %s.", count, rank)
    }
    if (any(column_lengths(known) == 0)) abort("`fixed` must not have a component of zeros.")
  }
  fixed
}

# A matrix or NULL for each mode, with its rows in the order of the data.
factors_by_mode <- function(factors, input, argument) {
  order <- length(input$dim)
  by_name <- !is.null(names(factors)) && !identical(names(factors), names(input$dimnames))
  if (!by_name && length(factors) != order) {
    abort(
      "`%s` must be named by mode, or have %s elements, not %s.", argument, order, length(factors)
    )
  }
  modes <- if (by_name) match_modes(names(factors), input$modes, argument) else seq_len(order)
  result <- vector("list", order)
  for (k in which(!vapply(factors, is.null, NA))) {
    mode <- modes[k]
    name <- sprintf("%s[[%s]]", argument, if (by_name) quote_text(names(factors)[k]) else k)
    values <- as_factor_matrix(factors[[k]], "w", name)
    values <- align(values, 1, input$dimnames[[mode]], input$dim[mode], name, "row")
    result[[mode]] <- check_factor_values(values, name, any_sign = FALSE)
  }
  result
}
