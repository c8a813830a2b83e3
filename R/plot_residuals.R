# Residual plots, from a bounded number of cells so that large sparse data stays sparse.

evenly_spaced <- function(count, most) unique(round(seq(1, count, length.out = min(count, most))))

# The `index`, `fitted` value and `residual` of the observed cells on a grid of items, or of some
# listed entries. `items` has the grid's items in each mode.
residual_cells <- function(fit, x, most) {
  x <- as_fitted_data(x)
  factors <- factors_for(fit, x)
  side <- max(dim(x))
  while (prod(pmin(dim(x), side)) > most) side <- floor(0.9 * side)
  items <- lapply(dim(x), evenly_spaced, side)
  if (is_entries(x)) {
    kept <- evenly_spaced(length(x$value), most)
    index <- x$index[kept, , drop = FALSE]
    value <- x$value[kept]
  } else {
    index <- as.matrix(expand.grid(items))
    value <- as.vector(do.call(`[`, c(list(x), items, drop = FALSE)))
  }
  fitted <- cells_at(factors, index)
  known <- !is.na(value - fitted)
  if (!any(known)) abort("The data has no observed cell for which the fit has a value.")
  list(
    index = index[known, , drop = FALSE], fitted = fitted[known],
    residual = (value - fitted)[known], items = items, dim = dim(x), dimnames = dimnames(x)
  )
}

plot_residuals <- function(fit, data) {
  if (is.null(data)) {
    abort("A fit does not keep its data: write `plot(fit, \"residuals\", data)`.")
  }
  if (is_matrix_fit(fit)) {
    cells <- residual_cells(fit, data, 250000)
    with_panels(c(2, 1), {
      draw_residual_map(cells, samples_in_rows(fit))
      draw_residual_cloud(cells)
    })
  } else {
    cells <- residual_cells(fit, data, 1e6)
    modes <- factor_names(fit)
    with_panels(panel_grid(length(modes) + 1, 0.8), {
      for (mode in seq_along(modes)) draw_slice_errors(cells, mode, modes[mode])
      draw_residual_cloud(cells)
    })
  }
}

draw_residual_map <- function(cells, by_rows) {
  labels <- lapply(1:2, function(mode) cells$dimnames[[mode]][cells$items[[mode]]])
  map <- matrix(NA_real_, length(cells$items[[1]]), length(cells$items[[2]]), dimnames = labels)
  place <- function(mode) findInterval(cells$index[, mode], cells$items[[mode]])
  map[cbind(place(1), place(2))] <- cells$residual
  nouns <- paste0(c("Samples", "Features"), ifelse(
    (dim(map) < cells$dim)[if (by_rows) 1:2 else 2:1], " (evenly thinned)", ""
  ))
  if (!by_rows) map <- t(map)
  draw_heatmap(map, "Residuals", nouns[1], scale = robust_scale(c(map, -map)), down = nouns[2])
}

draw_residual_cloud <- function(cells) {
  count <- length(cells$residual)
  # Points that would hide each other are drawn once.
  spot <- function(values) round(300 * (values - min(values)) * reciprocal(diff(range(values))))
  shown <- !duplicated(301 * spot(cells$fitted) + spot(cells$residual))
  draw_frame(cells$fitted, c(0, range(cells$residual)), "Fitted value", "Residual")
  colour <- grDevices::adjustcolor(group_colours(1), if (count > 500) 0.3 else 0.8)
  graphics::points(cells$fitted[shown], cells$residual[shown], pch = 16, cex = 0.5, col = colour)
  graphics::abline(h = 0, col = "grey30")
}

draw_slice_errors <- function(cells, mode, name) {
  slice <- cells$index[, mode]
  largest <- max(abs(cells$residual), .Machine$double.xmin)
  sums <- rowsum(cbind((cells$residual / largest)^2, 1), slice)
  errors <- largest * sqrt(sums[, 1] / sums[, 2])
  labels <- cells$dimnames[[mode]]
  at <- item_positions(matrix(0, cells$dim[mode], dimnames = list(labels)))
  axis <- if (is.null(at)) item_axis(labels, cells$dim[mode])
  draw_frame(
    at %||% c(0.5, cells$dim[mode] + 0.5), c(0, errors), if (is.null(axis)) name else "",
    "RMS residual", bottom = axis$lines %||% 3.3, xaxt = if (is.null(axis)) "s" else "n"
  )
  if (!is.null(axis)) draw_item_axis(axis, name)
  at <- (at %||% seq_len(cells$dim[mode]))[sort(unique(slice))]
  graphics::lines(at, errors, type = "h", col = group_colours(1), lend = 1,
                  lwd = max(1, min(8, 80 / length(at))))
}
