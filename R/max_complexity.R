#' How rough factors may be before an incomplete tensor has no best fit
#'
#' With missing entries, a non-negative CP model may have no minimiser: a component can grow without
#' bound where nothing is observed. Bounding the total variation of the factors prevents that, up to
#' a limit that depends on the pattern of observed cells alone. This function finds the limit.
#'
#' Let every column \eqn{a} of mode \eqn{n} have \eqn{\|a\|_q = 1} and
#' \eqn{\|\mathrm{diff}(a)\|_p \le \rho_n C}{||diff(a)||_p <= rho_n C}. The maximal complexity is
#' the least \eqn{C} at which some rank-one tensor of such columns vanishes on all observed cells.
#' For any smaller \eqn{C} the problem of [tv_constraint()] has a minimiser. It is `Inf` for a
#' complete tensor, and 0 if an unobserved box spans all the modes whose `rho` is finite.
#'
#' @section Methods:
#' `"box"` bisects on the size of a wholly unobserved box, in time proportional to the number of
#' cells, of which there may be up to 2^31. It is exact for `p <= q`. For `p > q` it gives a lower
#' bound, which is safe to use in place of the value.
#'
#' `"covers"` is the enumeration of Durand et al., restricted to minimal covers. It is exact for any
#' `p` and `q`, but its time can be exponential: when `budget` runs out it returns the lower bound
#' that it has reached.
#'
#' Both need the least variation of a column that lives on a run of indices. That has a closed form
#' for `p = 1`, `p = Inf` and `p = q = 2`, and is otherwise found by a power iteration.
#'
#' @param mask A logical or 0/1 array, matrix or vector, `TRUE` where a cell is observed, such as
#'   `!is.na(x)`; or the result of [as_tensor()].
#' @param rho Positive numbers, the roughness allowed to each mode, where `Inf` leaves a mode free:
#'   one for all modes, one for each in order, or named by mode with `Inf` for those not named.
#' @param p,q Numbers from 1 to `Inf`: the order of the total variation, and of the norm in which
#'   columns have length 1.
#' @param method `"box"` or `"covers"`.
#' @param budget For `"covers"`, a number: the most operations on covers to spend.
#'
#' @return A list of class `nonneg_complexity`:
#' * `value`: the maximal complexity, or a lower bound on it.
#' * `exact`: `FALSE` if `value` is only a lower bound.
#' * `box`: for each mode a vector of indices, such that all their combinations are unobserved. This
#'   is the hole that sets `value`. `NULL` if nothing is missing or the budget ran out.
#' @references Durand, A., Roueff, F., Jicquel, J.-M. and Paul, N. Factorisation non-negative de
#'   tenseurs partiellement observes sous contrainte de regularite.
#' @examples
#' mask <- array(TRUE, c(20, 10, 24), list(site = NULL, day = NULL, hour = 0:23))
#' mask[3, 5, 9:14] <- FALSE
#' max_complexity(mask, rho = c(hour = 1))
#'
#' # The example of the paper's figure 1.
#' max_complexity(rbind(c(1, 1), c(0, 1)), rho = c(1, 1), method = "covers")
#' @export
max_complexity <- function(mask, rho, p = 2, q = p, method = "box", budget = 1e7) {
  rho <- check_rho(rho)
  p <- check_number(p, "p", min = 1, finite = FALSE)
  q <- check_number(q, "q", min = 1, finite = FALSE)
  method <- check_choice(method, "method", c("box", "covers"))
  budget <- check_number(budget, "budget", min = 0, finite = FALSE)
  mask <- if (is_entries(mask)) check_entries(mask, "mask") else check_mask(mask)
  modes <- mode_names(dimnames(mask), length(dim(mask)))
  rho <- spread_by_mode(rho, modes, "rho", Inf)
  found <- native(
    cpp_max_complexity(mask_bytes(mask), dim(mask), rho, p, q, if (method == "covers") budget)
  )
  box <- if (length(found$box) > 0) stats::setNames(found$box, modes)
  structure(
    list(value = found$value, exact = found$exact, box = box),
    box_text = box_text(box, mask), class = "nonneg_complexity"
  )
}

most_mask_cells <- 2^31

check_rho <- function(rho) {
  if (missing(rho)) abort("`rho` is required: a positive number for each mode to be kept smooth.")
  if (!is.numeric(rho) || length(rho) == 0 || !isTRUE(all(rho >= 1e-100))) {
    abort_argument("rho", "positive numbers", rho)
  }
  stats::setNames(as.double(rho), names(rho))
}

# A logical array.
check_mask <- function(mask) {
  if (is.data.frame(mask) || isS4(mask)) mask <- as.matrix(as_numeric_matrix(mask, "mask"))
  if (!mode(mask) %in% c("logical", "numeric") || is.factor(mask) || length(mask) == 0) {
    abort_argument("mask", "a logical array", mask)
  }
  if (is.numeric(mask)) mask <- replace(mask == 1, mask != 0 & mask != 1, NA)
  if (anyNA(mask)) abort("`mask` must hold only TRUE (observed) and FALSE, as `!is.na(x)` does.")
  as.array(mask)
}

mask_bytes <- function(mask) {
  cells <- prod(dim(mask))
  if (cells > most_mask_cells) {
    abort("The maximal complexity is limited to 2^31 cells, but there are %s.", format_count(cells))
  }
  check_memory(7 * cells, "The maximal complexity")
  if (!is_entries(mask)) return(as.raw(mask))
  bytes <- array(as.raw(0), dim(mask))
  bytes[mask$index] <- as.raw(1)
  bytes
}

box_text <- function(box, mask) {
  if (is.null(box)) return(NULL)
  partial <- which(lengths(box) < dim(mask))
  if (length(partial) == 0) return("all cells")
  paste(collapse = "; ", vapply(partial, FUN.VALUE = "", function(mode) {
    side_text(names(box)[mode], box[[mode]], dimnames(mask)[[mode]])
  }))
}

#' @export
print.nonneg_complexity <- function(x, ...) {
  value <- sprintf(if (x$exact) "%.7g" else "at least %.7g (a lower bound)", x$value)
  cat(sprintf("Maximal complexity: %s\n", value))
  if (!is.null(x$box)) cat(sprintf("Set by this hole: %s\n", attr(x, "box_text")))
  invisible(x)
}
