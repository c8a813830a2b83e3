# The ways to draw one factor, which has a row for each item and a column for each component.

# Wavelengths, times and the like, if the labels are numbers in order.
item_positions <- function(values) {
  at <- suppressWarnings(as.double(rownames(values)))
  ordered <- length(at) > 1 && all(is.finite(at)) && (all(diff(at) > 0) || all(diff(at) < 0))
  if (ordered) at
}

# Whether neighbouring items are alike, so that their order means something.
is_smooth <- function(values) {
  if (nrow(values) < 12) return(FALSE)
  values <- unit_columns(values)
  sum(diff(values)^2) < 0.5 * sum(sweep(values, 2, colMeans(values))^2)
}

suits_lines <- function(values) ncol(values) <= 10 && nrow(values) <= 5000 && is_smooth(values)

# By group, then by the largest component, then by its share.
sorted_items <- function(values, groups = NULL) {
  largest <- max.col(values, "first")
  share <- values[cbind(seq_along(largest), largest)] * reciprocal(rowSums(abs(values)))
  order(groups %||% integer(nrow(values)), share == 0, largest, -share)
}

# Items keep their places if they are few, or in an order of their own. The modes of a tensor often
# have an order that is not smooth, as days do.
needs_sorting <- function(values, tensor = FALSE) {
  nrow(values) > (if (tensor) 500 else 30) && !is_smooth(values)
}

draw_factor_map <- function(values, title, across, tensor, groups = NULL) {
  if (!is.null(groups) || needs_sorting(values, tensor)) {
    order <- sorted_items(values, groups)
    values <- values[order, , drop = FALSE]
    groups <- groups[order]
    across <- paste0(across, ", sorted")
  }
  draw_heatmap(values, title, across, groups, robust_scale(bin_rows(values)))
}

# In a large map, a few extreme cells would wash out the rest.
robust_scale <- function(values) {
  sizes <- abs(values[!is.na(values) & values != 0])
  top <- if (length(sizes) > 500) stats::quantile(sizes, 0.99, names = FALSE) else Inf
  heat_scale(pmax(pmin(values, top), -top))
}

draw_lines <- function(values, title, across, ylab) {
  at <- item_positions(values)
  axis <- if (is.null(at)) item_axis(rownames(values), nrow(values))
  draw_frame(
    at %||% c(1, nrow(values)), c(0, range(values)), if (is.null(axis)) across else "", ylab, title,
    bottom = axis$lines %||% 3.3, right = legend_lines(colnames(values)),
    xaxt = if (is.null(axis)) "s" else "n"
  )
  if (!is.null(axis)) draw_item_axis(axis, across)
  colours <- group_colours(ncol(values))
  graphics::abline(h = 0, col = "grey80")
  graphics::matlines(at %||% seq_len(nrow(values)), values, col = colours, lty = 1, lwd = 1.8)
  draw_legend(colnames(values), col = colours, lwd = 2.5)
}

# A strip for each component, in one panel, so that they share the items' axis.
draw_bars <- function(values, title, across) {
  axis <- item_axis(rownames(values), nrow(values))
  rank <- ncol(values)
  labels <- shorten(colnames(values))
  cex <- max(label_size(rank, 2, 0.6), 0.4)
  set_margins(axis$lines, text_lines(labels, cex) + 1, 2, 3.5)
  graphics::plot.new()
  graphics::plot.window(c(0.4, nrow(values) + 0.6), c(0, rank), xaxs = "i", yaxs = "i")
  items <- seq_len(nrow(values))
  for (k in seq_len(rank)) {
    ends <- range(0, values[, k])
    height <- function(value) rank - k + 0.88 * (value - ends[1]) * reciprocal(diff(ends))
    colours <- sign_colours(values[, k])
    graphics::abline(h = height(0), col = "grey70")
    graphics::rect(items - 0.4, height(0), items + 0.4, height(values[, k]),
                   col = colours, border = if (length(items) > 200) colours else NA)
    if (rank <= 12) {
      graphics::axis(4, height(ends), signif(ends, 2), cex.axis = 0.7, col = "grey40")
    }
  }
  graphics::axis(2, rank:1 - 0.56, labels, tick = FALSE, cex.axis = cex, gap.axis = 0)
  draw_item_axis(axis, across)
  graphics::title(title, line = 0.6)
}

# Each item's shares of the components, stacked.
draw_stack <- function(shares, title, across, groups = NULL) {
  order <- sorted_items(shares, groups)
  shares <- shares[order, , drop = FALSE]
  axis <- item_axis(rownames(shares), nrow(shares))
  set_margins(axis$lines, 3.5, 2 + group_lines(groups), legend_lines(colnames(shares)))
  graphics::plot.new()
  graphics::plot.window(c(0.5, nrow(shares) + 0.5), c(0, 1), xaxs = "i", yaxs = "i")
  binned <- bin_rows(shares)
  edges <- seq(0.5, nrow(shares) + 0.5, length.out = nrow(binned) + 1)
  steps <- rep(edges, each = 2)[-c(1, 2 * length(edges))]
  colours <- group_colours(ncol(shares))
  for (k in seq_len(ncol(shares))) {
    top <- rep(rowSums(binned[, k:ncol(shares), drop = FALSE]), each = 2)
    graphics::polygon(c(edges[1], steps, max(edges)), c(0, top, 0), col = colours[k], border = NA)
  }
  graphics::axis(2)
  graphics::title(ylab = "Share")
  draw_item_axis(axis, paste0(across, ", sorted"))
  draw_groups(groups[order], title)
  draw_legend(colnames(shares), fill = colours, border = NA)
}

plot_top <- function(values) {
  grid <- panel_grid(ncol(values))
  with_panels(grid, {
    graphics::par(cex = if (max(grid) > 5) 0.5 else if (max(grid) > 2) 0.7 else 0.9)
    fitting <- floor(1.1 * (graphics::par("fin")[2] / line_height() - 3.5))
    n <- min(nrow(values), max(3, fitting), 15)
    top <- largest_cells(abs(values), n)
    labels <- shorten(item_labels(values)[top[, 1]], if (max(grid) > 5) 10 else 16)
    for (k in seq_len(ncol(values))) {
      rows <- rev(which(top[, 2] == k))
      weights <- values[top[rows, , drop = FALSE]]
      set_margins(1.8, text_lines(labels, 0.9) + 0.8, 1.6, 0.8)
      graphics::plot.new()
      graphics::plot.window(range(0, weights), c(0.5, n + 0.5))
      graphics::rect(0, 1:n - 0.4, weights, 1:n + 0.4, col = sign_colours(weights), border = NA)
      graphics::axis(1, cex.axis = 0.8, col = "grey40", mgp = c(0, 0.3, 0))
      graphics::axis(2, 1:n, labels[rows], tick = FALSE, cex.axis = 0.9, gap.axis = -1,
                     mgp = c(0, 0.1, 0))
      graphics::title(shorten(colnames(values)[k]), line = 0.3)
    }
  })
}

plot_tiles <- function(values, shape, grid = panel_grid(ncol(values), shape[1] / shape[2] + 0.15)) {
  with_panels(grid, {
    for (k in seq_len(ncol(values))) {
      set_margins(0.2, 0.2, 1.3, 0.2)
      draw_cells(t(matrix(values[, k], shape[1])), heat_scale(values[, k]), asp = 1)
      graphics::rect(0.5, 0.5, shape[2] + 0.5, shape[1] + 0.5, border = "grey60", xpd = NA)
      graphics::text(shape[2] / 2 + 0.5, shape[1] + 0.5, shorten(colnames(values)[k]),
                     pos = 3, offset = 0.25, xpd = NA)
    }
  })
}

check_shape <- function(shape, count) {
  if (!is.numeric(shape) || length(shape) != 2) {
    abort_argument("shape", "the height and width of an image", shape)
  }
  shape <- vapply(shape, check_count, 0L, name = "shape")
  if (prod(shape) != count) {
    abort("`shape` is %s, but there are %s.", format_dim(shape), count_of(count, "feature"))
  }
  shape
}
