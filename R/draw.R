# The parts that all the plots are made of.

# Evaluates `drawing` on a grid of panels, and leaves par() as it was. A single panel takes its
# place in the user's own grid, if there is one.
with_panels <- function(grid, drawing) {
  style <- list(mgp = c(2.2, 0.5, 0), tcl = -0.3, las = 1, font.main = 1, cex.main = 1.1)
  nested <- prod(grid) == 1 && prod(graphics::par("mfrow")) > 1
  old <- graphics::par(no.readonly = TRUE)
  kept <- if (nested) c("mar", names(style)) else setdiff(names(old), c("pin", "plt", "new", "mfg"))
  on.exit(graphics::par(old[c(kept, "cex")]))
  if (!nested) graphics::par(mfrow = grid)
  graphics::par(style)
  force(drawing)
  invisible()
}

# Rows and columns for so many panels, of about this height over width, on the current device.
panel_grid <- function(count, aspect = 1) {
  size <- graphics::par("din")
  columns <- seq_len(count)
  rows <- ceiling(count / columns)
  best <- which.max(pmin(size[1] / columns, size[2] / rows / aspect))
  c(rows[best], ceiling(count / rows[best]))
}

# Margins in lines, shrunk if they would crowd out the panel.
set_margins <- function(bottom, left, top, right) {
  room <- 0.75 * graphics::par("fin") / line_height()
  shrink <- pmin(1, room / c(left + right, bottom + top))
  graphics::par(mar = c(bottom, left, top, right) * shrink[c(2, 1, 2, 1)])
}

line_height <- function() graphics::par("cin")[2] * graphics::par("cex")

text_lines <- function(text, cex = 1) {
  max(graphics::strwidth(text, "inches", cex = cex), 0) / line_height()
}

shorten <- function(text, most = 20) {
  text <- as.character(text)
  long <- which(nchar(text, allowNA = TRUE) > most)
  replace(text, long, paste0(substr(text[long], 1, most - 2), ".."))
}

# The size at which so many labels fit side by side across (1) or up (2) the panel.
label_size <- function(count, direction, fraction = 0.75) {
  min(0.9, 1.2 * fraction * graphics::par("fin")[direction] / (count * line_height()))
}

# The size at which upright labels take this fraction of the panel's height.
upright_size <- function(labels, fraction) {
  max(0.45, min(0.9, fraction * graphics::par("fin")[2] / (text_lines(labels) * line_height())))
}

# How to label the items along the bottom: by name if the names fit, and otherwise by number.
item_axis <- function(labels, count) {
  cex <- label_size(count, 1)
  if (is.null(labels) || cex * graphics::par("cex") < 0.33) return(list(lines = 3.3))
  labels <- shorten(labels)
  flat <- (text_lines(labels, cex) + 0.5) * line_height() * count < 0.7 * graphics::par("fin")[1]
  if (!flat) cex <- min(cex, upright_size(labels, 0.25))
  lines <- if (flat) 2 else text_lines(labels, cex) + 1
  list(labels = labels, cex = cex, las = if (flat) 1 else 2, lines = lines)
}

draw_item_axis <- function(axis, title) {
  if (is.null(axis$labels)) {
    at <- unique(round(graphics::axTicks(1)))
    graphics::axis(1, at, format_count(at))
    graphics::title(xlab = title)
  } else {
    graphics::axis(
      1, seq_along(axis$labels), axis$labels,
      las = axis$las, cex.axis = axis$cex, tick = FALSE, gap.axis = -1, mgp = c(0, 0.3, 0)
    )
  }
}

# Means of runs of rows, so that there are no more than a device can show.
bin_rows <- function(values, most = 1000) {
  if (nrow(values) <= most) return(values)
  bin <- ceiling(seq_len(nrow(values)) * (most / nrow(values)) - 1e-9)
  rowsum(values, bin, reorder = FALSE) / tabulate(bin)
}

# Rows of `values` go across, and its columns down.
draw_cells <- function(values, scale, ...) {
  binned <- bin_rows(values)
  raster <- grDevices::dev.capabilities("rasterImage")$rasterImage
  graphics::image(
    seq(0.5, nrow(values) + 0.5, length.out = nrow(binned) + 1), seq(0.5, ncol(values) + 0.5),
    pmax(pmin(binned[, rev(seq_len(ncol(values))), drop = FALSE], scale$zlim[2]), scale$zlim[1]),
    col = scale$col, zlim = scale$zlim, axes = FALSE, xlab = "", ylab = "",
    useRaster = length(binned) > 2000 && identical(raster, "yes"), ...
  )
}

# `groups` is a sorted factor, for the rows of `values`.
draw_heatmap <- function(values, title, across, groups = NULL, scale = heat_scale(bin_rows(values)),
                         down = "") {
  axis <- item_axis(rownames(values), nrow(values))
  cex <- label_size(ncol(values), 2, if (is.null(groups)) 0.6 else 0.5)
  labels <- if (ncol(values) <= 100) shorten(colnames(values))
  cex <- max(cex, 0.4)
  left <- if (length(labels) > 0) text_lines(labels, cex) + 1 else 2
  set_margins(axis$lines, left, 2 + group_lines(groups), 4.5)
  draw_cells(values, scale)
  if (length(labels) > 0) {
    graphics::axis(2, rev(seq_along(labels)), labels, tick = FALSE, cex.axis = cex, gap.axis = 0)
  } else {
    graphics::title(ylab = down, line = 0.6)
  }
  draw_item_axis(axis, across)
  draw_groups(groups, title)
  graphics::box(col = "grey40")
  draw_key(scale)
}

draw_key <- function(scale) {
  edge <- graphics::grconvertX(1, "npc", "inches") + c(0.5, 1.1, 1.3) * line_height()
  edge <- graphics::grconvertX(edge, "inches")
  height <- function(fraction) graphics::grconvertY(0.15 + 0.7 * fraction, "npc")
  steps <- height(seq(0, 1, length.out = length(scale$col) + 1))
  graphics::rect(edge[1], steps[-length(steps)], edge[2], height(1),
                 col = scale$col, border = NA, xpd = NA)
  graphics::rect(edge[1], height(0), edge[2], height(1), border = "grey40", xpd = NA)
  ticks <- pretty(scale$zlim, 3)
  ticks <- ticks[ticks >= scale$zlim[1] & ticks <= scale$zlim[2]]
  graphics::text(edge[3], height((ticks - scale$zlim[1]) / diff(scale$zlim)),
                 format(ticks, trim = TRUE), adj = 0, cex = 0.75, xpd = NA)
}

# The names of the groups lie flat if each fits over its own items.
groups_lie_flat <- function(groups) {
  widths <- graphics::strwidth(shorten(levels(groups)), "inches", cex = 0.8)
  all(widths < 0.75 * graphics::par("fin")[1] * tabulate(groups) / length(groups))
}

group_lines <- function(groups) {
  if (is.null(groups)) return(0)
  if (groups_lie_flat(groups)) 1 else text_lines(shorten(levels(groups)), group_size(groups)) + 0.5
}

group_size <- function(groups) {
  if (groups_lie_flat(groups)) 0.8 else min(0.8, upright_size(shorten(levels(groups)), 0.22))
}

# The title, and under it the names of the groups, with a rule between each and the next.
draw_groups <- function(groups, title) {
  graphics::title(title, line = 0.6 + group_lines(groups))
  if (is.null(groups)) return(invisible())
  sizes <- tabulate(groups)
  ends <- cumsum(sizes) + 0.5
  if (length(sizes) <= 100) graphics::abline(v = ends[-length(ends)], col = "grey15")
  graphics::axis(
    3, ends - sizes / 2, shorten(levels(groups)),
    tick = FALSE, cex.axis = group_size(groups), las = if (groups_lie_flat(groups)) 1 else 2,
    gap.axis = 0, mgp = c(0, 0.2, 0)
  )
}

legend_lines <- function(labels) text_lines(shorten(labels), legend_size(labels)) + 3

legend_size <- function(labels) label_size(length(labels), 2, 0.55)

# In the right margin, which needs legend_lines().
draw_legend <- function(labels, ...) {
  graphics::legend(
    graphics::grconvertX(1, "npc"), graphics::grconvertY(1, "npc"), shorten(labels),
    bty = "n", xpd = NA, cex = legend_size(labels), seg.len = 1.2, ...
  )
}

# An empty panel with its axes, leaving the left margin as wide as its numbers need.
draw_frame <- function(x, y, xlab, ylab, title = NULL, bottom = 3.3, right = 1, ...) {
  left <- text_lines(format(if (all(y > 0)) signif(range(y), 3) else pretty(y))) + 1.2
  set_margins(bottom, left + 1.2, if (is.null(title)) 1 else 2, right)
  graphics::plot(range(x), range(y), type = "n", xlab = xlab, ylab = "", bty = "l", ...)
  graphics::title(ylab = ylab, line = left)
  graphics::title(title, line = 0.6)
}
