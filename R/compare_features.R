#' Compare NMF with the SVD, k-means and PLSI
#'
#' Four ways to describe the samples of one matrix by a few basis vectors, side by side, after Guo
#' and Bao. The SVD has the least error, but its vectors have mixed signs and the first dwarfs the
#' rest. The centres of k-means each resemble a whole sample. NMF and PLSI find local parts of
#' similar importance, which overlap a little.
#'
#' NMF is the default [nmf()], and PLSI the default [plsi()]. The SVD is of `x` as it is, not
#' centred; for a matrix that is large both ways it is a close randomized estimate. k-means is
#' Lloyd's algorithm, from the best of 10 seedings. Sparse input stays sparse.
#'
#' @inheritParams nmf
#' @param x Non-negative data without `NA`, in any form that [nmf()] takes.
#' @param control A [fit_control()], for NMF and PLSI.
#' @return A list of class `nonneg_comparison`. `basis` and `scores` each hold a matrix for each
#'   method, with a column for each component, largest first; basis vectors have length 1, and
#'   `tcrossprod(basis, scores)` approximates `x`, with its samples in columns. `table` is a data
#'   frame with a row for each `method`:
#' * `error`: the relative error, in the Frobenius norm. PLSI alone does not aim at it.
#' * `sparsity`: how local the basis vectors are, as the mean of Hoyer's measure. It is 0 when all
#'   entries are equal in size, and 1 when only one is not zero.
#' * `orthogonality`: 1 less the mean absolute cosine between two basis vectors.
#' * `evenness`: the entropy of the components' shares of the signal, over `log(rank)`. It is 1 when
#'   they have the same sum of squares, and 0 when one has it all.
#' * `negative`: the fraction of the basis's entries that are below 0.
#'
#'   `orthogonality` and `evenness` are `NA` at rank 1.
#' @references Guo Y, Bao L (2007). Characteristics of non-negative matrix factorization for feature
#'   extraction. *Computer Engineering and Applications*, 43(17), 154-156.
#' @examples
#' set.seed(1)
#' comparison <- compare_features(simulate_matrix(c(64, 100), 4, family = "poisson")$x, 4)
#' comparison
#' plot(comparison)
#' plot(comparison, shape = c(8, 8))
#' @export
compare_features <- function(x, rank, samples = NULL, control = NULL) {
  check_given(c("x", "rank"), names(match.call()))
  samples <- resolve_samples(samples, x)
  x <- as_data(x)
  threads <- resolve_control(control)$threads
  data <- open_data(x, samples, NULL, threads)
  on.exit(close_data(data))
  if (!data$complete || data$range[1] < 0) {
    found <- if (data$complete) format(data$range[1]) else "`NA`"
    abort("`x` must be complete and non-negative, as PLSI needs, but it holds %s.", found)
  }
  fits <- lapply(list(nmf, plsi), function(model) {
    fit <- model(x, rank, samples = samples, control = control)
    list(basis = basis_of(fit), scores = scores_of(fit))
  })
  others <- native(cpp_baselines(data$handle, rank, draw_seed(), threads))
  methods <- list(NMF = fits[[1]], SVD = others$svd, `k-means` = others$kmeans, PLSI = fits[[2]])
  methods <- lapply(methods, standard_components, lapply(fits[[1]], rownames))
  measures <- do.call(rbind, unname(lapply(methods, feature_measures, data, threads)))
  structure(
    list(
      table = data.frame(method = names(methods), measures),
      basis = lapply(methods, `[[`, "basis"), scores = lapply(methods, `[[`, "scores")
    ),
    class = "nonneg_comparison"
  )
}

# Largest first, with basis vectors of length 1 that point the positive way.
standard_components <- function(factors, labels) {
  lengths <- cpp_column_lengths(factors$basis) * ifelse(colSums(factors$basis) < 0, -1, 1)
  order <- order(abs(lengths) * cpp_column_lengths(factors$scores), decreasing = TRUE)
  scales <- list(basis = sign(lengths) * reciprocal(abs(lengths)), scores = lengths)
  Map(factors, scales, labels, f = function(factor, scale, items) {
    factor <- cpp_arrange(factor, order, scale, FALSE)
    dimnames(factor) <- list(items, component_names(length(order)))
    factor
  })
}

feature_measures <- function(factors, data, threads) {
  basis <- factors$basis
  rank <- ncol(basis)
  loss <- total_loss(data, factors, resolve_loss("frobenius", FALSE), threads)
  sizes <- column_lengths(factors$scores)
  c(
    error = sqrt(loss / data$observed) / data$rms,
    sparsity = mean(hoyer_sparsity(basis), na.rm = TRUE),
    orthogonality = if (rank > 1) 1 - mean(abs(cosines(basis)[upper.tri(diag(rank))])) else NA,
    evenness = if (rank > 1) entropy((sizes * reciprocal(max(sizes)))^2) / log(rank) else NA,
    negative = mean(basis < 0)
  )
}

#' @export
print.nonneg_comparison <- function(x, ...) {
  cat(sprintf(
    "Features of rank %s from %s %s %s\n", ncol(x$basis$NMF),
    count_of(nrow(x$scores$NMF), "sample"), cli::symbol$times,
    count_of(nrow(x$basis$NMF), "feature")
  ))
  print_table(x$table, row.names = FALSE)
  invisible(x)
}

#' Plot a comparison of methods
#'
#' @param x The result of [compare_features()].
#' @param type `"measures"` for its table, or `"basis"` for the basis vectors of each method. The
#'   default is `"basis"` if `shape` or `components` is given.
#' @param shape The height and width of an image. Each basis vector is then a tile, in a row for
#'   each method; otherwise each method has a heat map.
#' @param components The numbers or names of the components to show. The default is all, or the
#'   first 8 as tiles.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' plot(compare_features(volcano, 3), "basis")
#' @export
plot.nonneg_comparison <- function(x, type = NULL, shape = NULL, components = NULL, ...) {
  check_no_dots(...)
  type <- type %||% if (is.null(shape) && is.null(components)) "measures" else "basis"
  bases <- lapply(x$basis, pick_components, components)
  if (check_choice(type, "type", c("measures", "basis")) == "measures") {
    plot_measures(x$table)
  } else if (is.null(shape)) {
    plot_basis_maps(bases)
  } else {
    shown <- seq_len(if (is.null(components)) min(ncol(bases$NMF), 8) else ncol(bases$NMF))
    tiles <- do.call(cbind, lapply(bases, `[`, , shown, drop = FALSE))
    methods <- rep(names(bases), each = length(shown))
    colnames(tiles) <- paste(methods, sub("comp", "", colnames(tiles)))
    plot_tiles(tiles, check_shape(shape, nrow(tiles)), c(length(bases), length(shown)))
  }
  invisible(x)
}

measure_titles <- c(
  error = "Relative error", sparsity = "Sparsity", orthogonality = "Orthogonality",
  evenness = "Evenness"
)

plot_measures <- function(table) {
  at <- rev(seq_len(nrow(table)))
  with_panels(panel_grid(length(measure_titles), 0.7), {
    for (measure in names(measure_titles)) {
      values <- table[[measure]]
      top <- if (measure == "error") max(values, 1e-6) else 1
      set_margins(2, text_lines(table$method) + 1, 2, text_lines("0.000"))
      graphics::plot.new()
      graphics::plot.window(c(0, top), c(0.5, length(at) + 0.5))
      graphics::rect(0, at - 0.35, values, at + 0.35, col = group_colours(length(at)), border = NA)
      graphics::text(replace(values, is.na(values), 0), at, sprintf("%.3f", values),
                     pos = 4, offset = 0.2, cex = 0.85, xpd = NA)
      graphics::axis(1, col = "grey40")
      graphics::axis(2, at, table$method, tick = FALSE, gap.axis = -1)
      graphics::title(measure_titles[[measure]], line = 0.6)
    }
  })
}

# The features are in one order in all the maps.
plot_basis_maps <- function(bases) {
  sorted <- needs_sorting(bases$NMF)
  order <- if (sorted) sorted_items(bases$NMF) else seq_len(nrow(bases$NMF))
  with_panels(panel_grid(length(bases), 0.6), {
    for (method in names(bases)) {
      values <- bases[[method]][order, , drop = FALSE]
      across <- if (sorted) "Features, sorted as in NMF" else "Features"
      draw_heatmap(values, method, across, scale = robust_scale(bin_rows(values)))
    }
  })
}
