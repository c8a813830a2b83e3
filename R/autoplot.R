#' Plots with ggplot2
#'
#' Methods for `ggplot2::autoplot()`, which are registered when ggplot2 is loaded. They give plots
#' to restyle and add to. [plot.nonneg_fit()] has more types, and needs no package.
#'
#' A factor is shown as curves if neighbouring items are alike, as bars if it is small, and
#' otherwise as a heat map, in which over 1,000 items are averaged in runs.
#'
#' @param object A [fit][nonneg_fit], or the result of [select_rank()], [stability()] or
#'   [compare_features()].
#' @param type `"basis"`, `"scores"` or `"convergence"`.
#' @inheritParams plot.nonneg_fit
#' @return A `ggplot` object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(nmf(USArrests, 2))
#' @name nonneg_autoplot
NULL

# lintr cannot see the generics of a package that is only suggested.
# nolint start: object_name_linter.

utils::globalVariables(".data")

#' @rdname nonneg_autoplot
#' @exportS3Method ggplot2::autoplot
autoplot.nonneg_fit <- function(object, type = "basis", components = NULL, mode = NULL, ...) {
  check_no_dots(...)
  check_fit(object)
  type <- check_choice(type, "type", c("basis", "scores", "convergence"))
  if (type == "convergence") {
    curve <- ggplot2::geom_line(colour = group_colours(1))
    return(gg_frame(object$trace, "iteration", "objective", "Iteration", "Objective") + curve)
  }
  basis <- type == "basis"
  mode <- find_mode(object, mode %||% if (basis) "features" else "samples", "mode")
  values <- pick_components((if (basis) profiles_in else amounts_in)(object, mode), components)
  across <- mode_titles(object, mode)[2]
  title <- if (basis) "Weight" else "Amount"
  switch(basis_style(values),
    lines = gg_lines(values, across, title),
    bars = gg_bars(values, across, title),
    gg_heatmap(values, across, title, !is_matrix_fit(object))
  )
}

gg_frame <- function(data, x, y, xlab, ylab) {
  ggplot2::ggplot(data, ggplot2::aes(.data[[x]], .data[[y]])) + ggplot2::labs(x = xlab, y = ylab)
}

# Items are placed by number, since their names may repeat.
gg_items <- function(values, across, ylab, at = NULL) {
  data <- long_factor(values, "item")
  data$at <- at %||% seq_len(nrow(values))
  plot <- gg_frame(data, "at", "value", across, ylab)
  if (!is.null(at) || is.null(rownames(values)) || nrow(values) > 100) return(plot)
  plot + ggplot2::scale_x_continuous(
    breaks = seq_len(nrow(values)), labels = shorten(rownames(values)), minor_breaks = NULL,
    guide = ggplot2::guide_axis(angle = if (nrow(values) > 6) 90, check.overlap = TRUE),
    expand = ggplot2::expansion(add = 0.2)
  )
}

gg_lines <- function(values, across, ylab) {
  gg_items(values, across, ylab, item_positions(values)) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$component)) +
    ggplot2::scale_colour_manual(NULL, values = group_colours(ncol(values)))
}

gg_bars <- function(values, across, ylab) {
  gg_items(values, across, ylab) +
    ggplot2::geom_col(ggplot2::aes(fill = sign_colours(.data$value))) +
    ggplot2::scale_fill_identity() +
    ggplot2::facet_grid(component ~ .)
}

gg_heatmap <- function(values, across, title, tensor) {
  if (needs_sorting(values, tensor)) {
    values <- values[sorted_items(values), , drop = FALSE]
    across <- paste0(across, ", sorted")
  }
  binned <- bin_rows(values)
  at <- if (nrow(binned) < nrow(values)) seq(1, nrow(values), length.out = nrow(binned))
  scale <- robust_scale(binned)
  clip <- function(values, range) pmin(pmax(values, range[1]), range[2])
  gg_items(binned, across, NULL, at) +
    ggplot2::aes(y = .data$component, fill = .data$value) +
    ggplot2::geom_raster() +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::scale_fill_gradientn(title, colours = scale$col, limits = scale$zlim, oob = clip) +
    ggplot2::labs(y = NULL)
}

#' @rdname nonneg_autoplot
#' @exportS3Method ggplot2::autoplot
autoplot.nonneg_rank_selection <- function(object, ...) {
  check_no_dots(...)
  table <- cbind(object$table, error_bars(object))
  colours <- group_colours(2)
  gg_frame(table, "rank", "error", "Rank", error_title(object)) +
    ggplot2::geom_hline(yintercept = min(table$error), linetype = 2, colour = "grey40") +
    ggplot2::geom_line(ggplot2::aes(group = 1), colour = colours[1]) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high),
      colour = colours[1], size = 0.3
    ) +
    ggplot2::geom_point(
      data = table[table$rank == object$rank, ], shape = 1, size = 6, colour = colours[2]
    ) +
    ggplot2::scale_x_continuous(breaks = table$rank, minor_breaks = NULL) +
    if (spans_a_decade(object$errors)) ggplot2::scale_y_log10()
}

#' @rdname nonneg_autoplot
#' @exportS3Method ggplot2::autoplot
autoplot.nonneg_stability <- function(object, ...) {
  check_no_dots(...)
  table <- object$components
  table$component <- factor(table$component, table$component)
  gg_frame(table, "component", "stability", NULL, "Stability (bars) and overlap (points)") +
    ggplot2::geom_col(ggplot2::aes(fill = .data$stable)) +
    ggplot2::geom_hline(yintercept = stability_limits, linetype = 2:3, colour = "grey30") +
    ggplot2::geom_point(ggplot2::aes(y = .data$nearest, shape = .data$duplicate), fill = "white") +
    ggplot2::scale_fill_manual(values = stats::setNames(group_colours(2), c(TRUE, FALSE))) +
    ggplot2::scale_shape_manual(values = c(`TRUE` = 16, `FALSE` = 21)) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = if (nrow(table) > 6) 90))
}

#' @rdname nonneg_autoplot
#' @exportS3Method ggplot2::autoplot
autoplot.nonneg_comparison <- function(object, ...) {
  check_no_dots(...)
  methods <- object$table$method
  table <- data.frame(
    method = factor(methods, rev(methods)),
    measure = factor(rep(measure_titles, each = length(methods)), measure_titles),
    value = unlist(object$table[names(measure_titles)], use.names = FALSE)
  )
  gg_frame(table, "value", "method", NULL, NULL) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$method), show.legend = FALSE, na.rm = TRUE) +
    ggplot2::scale_fill_manual(values = rev(group_colours(length(methods)))) +
    ggplot2::facet_wrap("measure", scales = "free_x")
}

# nolint end
