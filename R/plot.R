#' Plot a fit
#'
#' Base graphics for any matrix or tensor fit, in colours that stay apart for colour-blind readers.
#' Signed values have a diverging scale, centred on zero.
#'
#' @section Types:
#' \describe{
#'   \item{`"factors"`}{Every factor at a glance, a panel for each.}
#'   \item{`"basis"`}{The basis vectors, scaled to the same size.}
#'   \item{`"scores"`}{The samples, sorted by `groups` and then by their largest component.}
#'   \item{`"convergence"`}{The objective at each iteration. With fits to `compare`, against time
#'     too.}
#'   \item{`"residuals"`}{The residuals against the fitted values, with a map of them for a matrix,
#'     or their size in each slice for a tensor. Large data is evenly thinned.}
#' }
#'
#' @section Styles:
#' `"auto"` chooses from the size of the factor, its names, and whether neighbouring items are
#' alike. \describe{
#'   \item{`"lines"`}{A curve for each component, for spectra and time courses. Labels that are
#'     numbers give the axis.}
#'   \item{`"bars"`}{For the basis, a strip of bars for each component. For the scores, each
#'     sample's shares, stacked.}
#'   \item{`"top"`}{The heaviest items of each component, by name.}
#'   \item{`"heatmap"`}{Over 1,000 items are averaged in runs, and the colours of a large map stop
#'     at its 99th percentile.}
#' }
#'
#' @param x A [fit][nonneg_fit].
#' @param type What to show; see below.
#' @param data For `"residuals"`, the data that was fitted. It cannot be called `x`, which [plot()]
#'   keeps for the fit.
#' @param style For `"basis"` and `"scores"`; see below.
#' @param shape For `"basis"`, the height and width of an image. Each basis vector fills one, column
#'   by column, and is shown as a tile with its own scale.
#' @param groups For `"scores"` and `"factors"`, a vector or factor with a label for each sample.
#' @param components The numbers or names of the components to show. The default is all.
#' @param mode For a tensor, the mode that `"basis"` or `"scores"` shows. The defaults are as in
#'   [clusters()].
#' @param compare For `"convergence"`, another fit or a list of them. Their names label the curves.
#' @param ... Not used.
#' @return The fit, invisibly.
#' @examples
#' fit <- nmf(iris[1:4], 3)
#' plot(fit)
#' plot(fit, "basis")
#' plot(fit, "scores", groups = iris$Species)
#' plot(fit, "residuals", iris[1:4])
#' plot(fit, "convergence", compare = list(random = nmf(iris[1:4], 3, init = "random")))
#' @export
plot.nonneg_fit <- function(x, type = NULL, data = NULL, style = "auto", shape = NULL,
                            groups = NULL, components = NULL, mode = NULL, compare = NULL, ...) {
  check_no_dots(...)
  check_fit(x)
  options <- list(
    data = data, style = if (!identical(style, "auto")) style, shape = shape, groups = groups,
    components = components, mode = mode, compare = compare
  )
  switch(resolve_plot_type(type, names(options)[!vapply(options, is.null, NA)]),
    factors = plot_factors(x, groups, components),
    basis = plot_basis(x, find_mode(x, mode %||% "features", "mode"), style, shape, components),
    scores = plot_scores(x, find_mode(x, mode %||% "samples", "mode"), style, groups, components),
    convergence = plot_convergence(x, compare),
    residuals = plot_residuals(x, data)
  )
  invisible(x)
}

# The arguments that each type uses.
plot_types <- list(
  factors = c("groups", "components"), basis = c("style", "shape", "components", "mode"),
  scores = c("style", "groups", "components", "mode"), convergence = "compare", residuals = "data"
)

# Without a type, the first that uses all that was given.
resolve_plot_type <- function(type, given) {
  suits <- vapply(plot_types, function(used) all(given %in% used), NA)
  type <- check_choice(type %||% names(which.max(suits)), "type", names(plot_types))
  unused <- setdiff(given, c(plot_types[[type]], "data"))
  if (length(unused) > 0) abort("A plot of type \"%s\" has no use for `%s`.", type, unused[1])
  type
}

pick_components <- function(values, components) {
  if (is.null(components)) return(values)
  known <- if (is.numeric(components)) seq_len(ncol(values)) else colnames(values)
  found <- match(components, known)
  if (length(found) == 0 || anyNA(found)) {
    abort_argument("components", sprintf("names or numbers from 1 to %s", ncol(values)), components)
  }
  values[, found, drop = FALSE]
}

sample_groups <- function(groups, values) {
  if (is.null(groups)) return(NULL)
  groups <- factor(align_labels(groups, rownames(values), nrow(values), "groups"), exclude = NULL)
  levels(groups)[is.na(levels(groups))] <- "(none)"
  groups
}

mode_titles <- function(fit, mode) {
  if (!is_matrix_fit(fit)) return(rep(factor_names(fit)[mode], 2))
  list(c("Basis", "Features"), c("Scores", "Samples"))[[mode]]
}

plot_factors <- function(fit, groups, components) {
  modes <- seq_along(factor_names(fit))
  samples <- find_mode(fit, "samples")
  factors <- lapply(modes, function(mode) {
    pick_components((if (mode == samples) amounts_in else profiles_in)(fit, mode), components)
  })
  groups <- sample_groups(groups, factors[[samples]])
  with_panels(if (length(modes) <= 3) c(length(modes), 1) else panel_grid(length(modes), 0.6), {
    for (mode in modes) {
      titles <- mode_titles(fit, mode)
      own_groups <- if (mode == samples) groups
      if (is.null(own_groups) && suits_lines(factors[[mode]])) {
        ylab <- if (mode == samples) "Amount" else "Weight"
        draw_lines(factors[[mode]], titles[1], titles[2], ylab)
      } else {
        draw_factor_map(factors[[mode]], titles[1], titles[2], !is_matrix_fit(fit), own_groups)
      }
    }
  })
}

plot_styles <- c("auto", "lines", "bars", "top", "heatmap")

basis_style <- function(values) {
  if (suits_lines(values)) return("lines")
  if (nrow(values) <= 100 && ncol(values) <= 12) return("bars")
  many_names <- length(rownames(values)) > 100
  if (many_names && ncol(values) <= 50 && !is_smooth(values)) "top" else "heatmap"
}

plot_basis <- function(fit, mode, style, shape, components) {
  values <- pick_components(profiles_in(fit, mode), components)
  style <- check_choice(style, "style", plot_styles)
  if (!is.null(shape)) return(plot_tiles(values, check_shape(shape, nrow(values))))
  if (style == "auto") style <- basis_style(values)
  if (style == "top") return(plot_top(values))
  titles <- mode_titles(fit, mode)
  with_panels(c(1, 1), switch(style,
    lines = draw_lines(values, titles[1], titles[2], "Weight"),
    bars = draw_bars(values, titles[1], titles[2]),
    heatmap = draw_factor_map(values, titles[1], titles[2], !is_matrix_fit(fit))
  ))
}

plot_scores <- function(fit, mode, style, groups, components) {
  amounts <- amounts_in(fit, mode)
  values <- pick_components(amounts, components)
  shares <- pick_components(abs(amounts) * reciprocal(rowSums(abs(amounts))), components)
  groups <- sample_groups(groups, values)
  style <- check_choice(style, "style", plot_styles)
  if (style == "auto") style <- if (ncol(values) %in% 2:10) "bars" else "heatmap"
  if (!is.null(groups) && style %in% c("lines", "top")) {
    abort("`groups` needs the style \"bars\" or \"heatmap\".")
  }
  if (style == "top") return(plot_top(values))
  titles <- mode_titles(fit, mode)
  with_panels(c(1, 1), switch(style,
    lines = draw_lines(values, titles[1], titles[2], "Amount"),
    bars = draw_stack(shares, titles[1], titles[2], groups),
    heatmap = draw_factor_map(values, titles[1], titles[2], !is_matrix_fit(fit), groups)
  ))
}

plot_convergence <- function(fit, compare) {
  if (inherits(compare, "nonneg_fit")) compare <- list(compare)
  fits <- c(list(fit), lapply(compare, check_any_fit, "compare"))
  labels <- names(fits) %||% character(length(fits))
  for (i in which(!nzchar(labels))) labels[i] <- paste("fit", i)
  traces <- lapply(fits, `[[`, "trace")
  objectives <- unlist(lapply(traces, `[[`, "objective"))
  colours <- group_colours(length(fits))
  several <- length(fits) > 1
  axes <- c(iteration = "Iteration", seconds = "Seconds")[c(TRUE, several)]
  with_panels(c(length(axes), 1), {
    for (axis in names(axes)) {
      at <- lapply(traces, `[[`, axis)
      # Runs of very different lengths can be compared only on a log scale.
      spread <- min(unlist(at)) > 0 && max(unlist(at)) > 10 * min(vapply(at, max, 0))
      draw_frame(
        unlist(at), objectives, axes[[axis]], "Objective",
        right = if (several) legend_lines(labels) else 1,
        log = paste0(if (spread) "x", if (min(objectives) > 0) "y", "")
      )
      for (i in seq_along(fits)) {
        graphics::lines(at[[i]], traces[[i]]$objective, col = colours[i], lwd = 2)
        graphics::points(max(at[[i]]), fits[[i]]$objective, col = colours[i], pch = 16)
      }
      if (several) draw_legend(labels, col = colours, lwd = 2.5)
    }
  })
}
