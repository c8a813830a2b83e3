#' Plot a matrix fit
#'
#' @param x A matrix [fit][nonneg_fit].
#' @param type `"factors"` shows the basis above the scores, as heat maps; `"basis"` and `"scores"`
#'   show one of them; `"convergence"` shows the objective at each iteration.
#' @param ... Not used.
#' @return The fit, invisibly.
#' @examples
#' fit <- nmf(USArrests, 2)
#' plot(fit)
#' plot(fit, "convergence")
#' @export
plot.nonneg_matrix <- function(x, type = "factors", ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", c("factors", "basis", "scores", "convergence"))
  check_fit(x)
  old <- graphics::par(no.readonly = TRUE)
  on.exit(graphics::par(old))
  if (type == "factors") graphics::par(mfrow = c(2, 1))
  if (type %in% c("factors", "basis")) plot_factor(basis_of(x), "Basis", "Feature")
  if (type %in% c("factors", "scores")) plot_factor(scores_of(x), "Scores", "Sample")
  if (type == "convergence") {
    graphics::plot(
      x$trace$iteration, x$trace$objective,
      type = "l", col = group_colours(1), lwd = 2, xlab = "Iteration", ylab = "Objective",
      log = if (min(x$trace$objective) > 0) "y" else ""
    )
  }
  invisible(x)
}

plot_factor <- function(values, title, noun) {
  named <- !is.null(rownames(values)) && nrow(values) <= 60
  graphics::par(mar = c(if (named) 6 else 4, 5, 2, 1))
  components <- rev(seq_len(ncol(values)))
  scale <- heat_scale(values)
  graphics::image(
    seq(0.5, nrow(values) + 0.5), seq(0.5, ncol(values) + 0.5), values[, components, drop = FALSE],
    col = scale$col, zlim = scale$zlim, main = title, xlab = if (named) "" else noun, ylab = "",
    xaxt = if (named) "n" else "s", yaxt = "n"
  )
  graphics::axis(2, seq_along(components), colnames(values)[components], las = 1, tick = FALSE)
  if (named) {
    graphics::axis(1, seq_len(nrow(values)), rownames(values), las = 2, tick = FALSE, cex.axis = 0.7)
  }
  graphics::box()
}
