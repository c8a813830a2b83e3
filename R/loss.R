#' Losses with a parameter
#'
#' The `loss` of [nmf()] and [snmf()] says how far a fitted value \eqn{y} is from an entry \eqn{x}.
#'
#' `loss_beta()` is the beta-divergence
#' \deqn{d(x, y) = \frac{x^\beta + (\beta - 1) y^\beta - \beta x y^{\beta - 1}}{\beta (\beta - 1)}.}
#' Its limit at 1 is `"kl"`, \eqn{x \log(x / y) - x + y}, for counts. Its limit at 0 is `"is"`,
#' \eqn{x / y - \log(x / y) - 1}, for power spectra and other data whose noise is proportional to
#' its size. At 2 it is half the squared error.
#'
#' `loss_lp()` is \eqn{|x - y|^p}. Below 2 it is robust: a few wild entries do not drag the
#' components along. `"l1"` is `loss_lp(1)`. The solvers work on the smoothed loss
#' \eqn{((x - y)^2 + \epsilon^2)^{p / 2}}, and lower \eqn{\epsilon} slowly from the mean absolute
#' residual of a least-squares start. A fit's `trace` follows the smoothed loss, but its last row
#' and its `objective` are unsmoothed. The final \eqn{\epsilon} is `fit$settings$smoothing`.
#'
#' @param beta A number from -2 to 4. At 0 and below, every observed entry must be positive.
#' @param p A number above 0, and at most 2. Below 1 the loss is not convex in either factor.
#' @param smoothing A non-negative number: \eqn{\epsilon} stops falling at this multiple of the
#'   median absolute residual. With 0 it falls to 1e-8 of the data's size, which lowers the exact
#'   loss a little more, takes much longer, and usually recovers the components less well.
#' @return A list of class `nonneg_loss`.
#' @references Févotte C, Idier J (2011). Algorithms for nonnegative matrix factorization with the
#'   beta-divergence. *Neural Computation*, 23(9), 2421-2456.
#' @examples
#' spoilt <- volcano
#' spoilt[seq(1, length(volcano), by = 23)] <- 1000
#' median(abs(fitted(nmf(spoilt, 3)) - volcano))
#' median(abs(fitted(nmf(spoilt, 3, loss = loss_lp(1))) - volcano))
#' @export
loss_beta <- function(beta) {
  beta <- check_number(beta, "beta", -2, 4)
  # Nearer than this, the formula loses its digits and the limit is the better value.
  if (abs(beta - round(beta)) < 1e-6) beta <- round(beta)
  name <- if (beta == 1) "kl" else if (beta == 0) "is" else paste0("beta(", format(beta), ")")
  new_loss(name, "beta", beta)
}

#' @rdname loss_beta
#' @export
loss_lp <- function(p, smoothing = 1) {
  if (check_number(p, "p", max = 2) <= 0) abort_argument("p", "above 0", p)
  smoothing <- check_number(smoothing, "smoothing", 0)
  if (p == 2) return(new_loss("frobenius", "squares", 2))
  new_loss(if (p == 1) "l1" else paste0("lp(", format(p), ")"), "lp", as.double(p), smoothing)
}

new_loss <- function(name, family, power, smoothing = 0) {
  loss <- list(name = name, family = family, power = power, smoothing = smoothing)
  class(loss) <- "nonneg_loss"
  loss
}

resolve_loss <- function(loss, signed_basis) {
  if (!inherits(loss, "nonneg_loss")) {
    loss <- switch(check_choice(loss, "loss", c("frobenius", "kl", "is", "l1")),
      frobenius = new_loss("frobenius", "squares", 2),
      kl = loss_beta(1),
      is = loss_beta(0),
      l1 = loss_lp(1)
    )
  }
  if (signed_basis && loss$family == "beta") {
    expected <- "\"frobenius\", \"l1\" or `loss_lp()` for a basis of any sign"
    abort_argument("loss", expected, loss$name)
  }
  loss
}

is_kl <- function(loss) loss$family == "beta" && loss$power == 1

# What a loss demands of the observed entries.
check_domain <- function(data, loss, name) {
  if (loss$family != "beta") return(invisible())
  if (data$range[1] < 0) {
    abort(
      "`%s` must have no negative entry under the %s loss, but its lowest is %s.",
      name, quote_text(loss$name), format(data$range[1])
    )
  }
  if (loss$power <= 0 && data$nonzero < data$observed) {
    abort(
      paste(
        "`%s` must be positive under the %s loss, but it has %s. A zero is infinitely far from any",
        "fit, because this loss compares ratios. Use \"kl\", or set the zeros to `NA`."
      ),
      name, quote_text(loss$name), count_of(data$observed - data$nonzero, "zero")
    )
  }
}
