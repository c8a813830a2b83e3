#' Draw the reason for a semi-non-negative rank
#'
#' Draws the non-zero samples at length 1, their convex hull and the origin. If the hull misses the
#' origin, a dashed line separates the two. If it holds the origin, the samples that the certificate
#' combines to zero are joined to it.
#'
#' Above rank 2 the picture is an orthogonal projection, onto a plane that keeps the verdict. Where
#' there is a separating line, the horizontal axis points at the nearest point of the hull, so the
#' gap on the page is the margin. A hull that holds the origin does so in every projection; if it
#' only just does, the horizontal axis is normal to the face near the origin. Otherwise the axes
#' follow the spread of the samples.
#'
#' @param x A result of [semi_rank()].
#' @param ... Graphical parameters for [plot.default()], such as `main`; `col`, `pch` and `cex`
#'   apply to the samples.
#' @return `x`, invisibly.
#' @examples
#' measurements <- iris[1:4]
#' plot(semi_rank(measurements), col = iris$Species)
#' plot(semi_rank(scale(measurements), samples = "rows"))
#' @export
plot.nonneg_semi_rank <- function(x, ...) {
  colours <- group_colours(2)
  points <- x$plane[!is.na(x$plane[, 1]), , drop = FALSE]
  separable <- x$rank > 0 && x$semi_rank == x$rank
  key <- data.frame(
    legend = c("Hull of the samples", "Origin", "Separating line", "Certificate"),
    col = c(colours[1], "black", colours[2], colours[2]),
    lty = c(1, 0, 2, 1),
    pch = c(NA, 3, NA, 1)
  )[c(x$rank > 0, TRUE, separable, x$semi_rank > x$rank), ]

  draw_behind <- function() {
    hull <- points[grDevices::chull(points), , drop = FALSE]
    fill <- grDevices::colorRampPalette(c("white", colours[1]))(9)[2]
    graphics::polygon(hull, col = fill, border = colours[1])
    if (separable) graphics::abline(v = x$margin / 2, col = colours[2], lty = 2, lwd = 2)
  }
  height <- range(0, points[, 2])
  verdict <- if (separable) sprintf(", margin %.3g", x$margin)
  draw <- function(
    main = paste0("Rank ", x$rank, ", semi-non-negative rank ", x$semi_rank, verdict),
    xlab = if (separable) "Towards the hull" else "First axis", ylab = "Second axis",
    xlim = range(-0.1, 0.1, points[, 1]), ylim = height + c(0, 0.15 * max(diff(height), 1)),
    asp = 1, col = colours[1], pch = 20, ...
  ) {
    graphics::plot.default(
      x$plane,
      main = main, xlab = xlab, ylab = ylab, xlim = xlim, ylim = ylim, asp = asp, col = col,
      pch = pch, panel.first = draw_behind(), ...
    )
  }
  draw(...)

  used <- x$plane[which(x$certificate$weights > 0), , drop = FALSE]
  if (nrow(used) > 0) {
    graphics::segments(0, 0, used[, 1], used[, 2], col = colours[2])
    graphics::points(used, col = colours[2], cex = 1.4)
  }
  graphics::points(0, 0, pch = 3, cex = 1.8, lwd = 2)
  do.call(graphics::legend, c("topright", key, bty = "n", cex = 0.8))
  invisible(x)
}
