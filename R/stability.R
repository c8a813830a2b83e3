#' Would the same components be found again?
#'
#' Fits the model many times, each from a random start on a random subset of the samples, and
#' matches the components across the runs. A real component comes back every time. One that
#' describes noise, or that splits a real one arbitrarily, does not.
#'
#' Components are compared by the cosine of their basis vectors; for a tensor, by the product of the
#' cosines in all modes but the samples'. Each run is matched one to one with the consensus. A
#' component's `stability` is the mean silhouette of its matches, \eqn{1 - a / b}, where \eqn{a} is
#' the mean distance (1 less the cosine) to the other matches, and \eqn{b} that to the matches of
#' the closest other component. So it is not flattered when all the components look alike.
#'
#' A surplus component often splits a real one, and both halves may then come back every time. So
#' each is also compared with the others of the consensus, by the `overlap` of
#' [summary.nonneg_fit()].
#'
#' The consensus is a fit to all the data, started from the mean of the matched components. For the
#' models of a special form, such as [convex_nmf()], it starts from the most typical run.
#'
#' @inheritParams select_rank
#' @param rank The rank, as `model` takes it.
#' @param ... Named arguments for `model`, such as `loss`, `fixed` or `control`. The runs are made
#'   in parallel. Unless you give an `init`, a matrix model starts from random factors or, if it has
#'   a special form, from randomly seeded k-means.
#' @param runs A whole number of fits, at least 2.
#' @param resample A number from 0.1 to 1: the fraction of the samples in each run. With 1, only the
#'   starts differ, as in the NMF package; that is always so for [symmetric_nmf()].
#' @param mode For a tensor, the name or number of the mode to resample. The default is the one
#'   called `"sample"`, or else the first.
#' @return A list of class `nonneg_stability`:
#' * `components`: a data frame with a row for each component of `fit`. It has its `share` of the
#'   fit; its `stability`, from 0 to 1; `nearest`, its similarity to its `neighbour`, the most
#'   similar other component; and the flags `stable`, for a stability of 0.8 or more, and
#'   `duplicate`, for a `nearest` above 0.9.
#' * `fit`: the consensus, an ordinary [fit][nonneg_fit].
#' * `consensus`: for each pair of samples, how often [clusters()] put them together, among the runs
#'   that had both. Of more than 500 samples, it has a random 500.
#' * `cophenetic`: the correlation of `1 - consensus` with the distances in its average-linkage
#'   tree. It is 1 if every run gives the same clusters, and `NA` if all pairs are alike.
#' * `settings`: the choices made.
#' @references
#' Brunet J-P, Tamayo P, Golub TR, Mesirov JP (2004). Metagenes and molecular pattern discovery
#' using matrix factorization. *PNAS*, 101(12), 4164-4169.
#'
#' Alexandrov LB, Nik-Zainal S, Wedge DC, Campbell PJ, Stratton MR (2013). Deciphering signatures of
#' mutational processes operative in human cancer. *Cell Reports*, 3(1), 246-259.
#' @seealso [select_rank()], [match_components()]
#' @examples
#' set.seed(1)
#' x <- simulate_matrix(c(100, 60), rank = 3)$x
#' stability(x, 3)
#'
#' one_too_many <- stability(x, 4)
#' one_too_many
#' plot(one_too_many)
#' @export
stability <- function(x, rank, model = nmf, ..., runs = 20, resample = 0.8, mode = NULL) {
  check_given(c("x", "rank"), names(match.call()))
  recipe <- new_recipe(if (missing(model)) default_model(x) else model, list(...))
  runs <- check_count(runs, "runs", 2, 1e4)
  resample <- check_number(resample, "resample", 0.1, 1)
  if (recipe$name == "symmetric_nmf") resample <- 1
  if (!is.null(mode) && !recipe$tensor) abort("`mode` needs `model = ntf_masked`.")
  plan <- if (recipe$tensor) {
    tensor_resampling(recipe, x, rank, mode)
  } else {
    matrix_resampling(recipe, x, rank)
  }
  check_memory(32 * (runs * plan$rank)^2, "Comparing the components of so many runs")

  size <- min(plan$samples, max(ceiling(resample * plan$samples), plan$least))
  subsets <- replicate(runs, sort(sample.int(plan$samples, size)), simplify = FALSE)
  prepare <- function(run) list(jobs = plan$jobs(subsets[[run]]), judge = function(fits) fits[[1]])
  fits <- run_trials(runs, plan$stored, prepare, recipe$control, "Testing stability")

  profiles <- lapply(fits, component_profiles, plan$mode)
  similarity <- profile_similarity(profiles, profiles)
  typical <- typical_run(similarity, runs)
  start <- plan$start(mean_profiles(profiles, similarity, typical), fits[[typical]])
  fit <- follow_recipe(with_arguments(recipe, init = start, starts = 1), x, rank)

  to_fit <- profile_similarity(list(component_profiles(fit, plan$mode)), profiles)
  consensus <- consensus_matrix(fits, subsets, fit, plan$mode)
  structure(
    list(
      components = stability_table(fit, plan$mode, silhouettes(similarity, to_fit)), fit = fit,
      consensus = consensus, cophenetic = cophenetic_correlation(consensus),
      settings = list(runs = runs, samples = plan$samples, size = size)
    ),
    class = "nonneg_stability"
  )
}

# Each of these two says how to fit a subset of the samples, and how to start the consensus. `mode`
# is the samples' place in named_factors().
matrix_resampling <- function(recipe, x, rank) {
  recipe <- with_arguments(recipe, samples = resolve_samples(recipe$arguments$samples, x))
  x <- as_data(x)
  whole <- recipe_jobs(recipe, x, list(rank))
  close_jobs(whole)
  data <- whole[[1]]$data
  along <- data$modes[2]
  formed <- isTRUE(whole[[1]]$model$formed)
  random <- if (formed) kmeans_init(by = "direction") else "random"
  recipe <- with_arguments(recipe, init = recipe$arguments$init %||% random)
  weights <- recipe$arguments$weights
  if (!is.null(dim(weights))) {
    weights <- align_matrix(as_data(weights, "weights"), dim(x), dimnames(x), "weights")
  }
  jobs <- function(items) {
    if (!is.null(weights)) recipe$arguments$weights <- take_weights(weights, x, along, items)
    recipe_jobs(recipe, take(x, along, items), list(rank))
  }
  start <- function(profiles, typical) {
    factors <- list(w = NULL, h = NULL)
    if (formed) {
      everyone <- nrow(scores_of(typical)) == dim(x)[along]
      factors[[along]] <- if (everyone) stats::coef(typical) else stats::predict(typical, x)
    } else {
      factors[[3 - along]] <- if (along == 2) profiles[[1]] else t(profiles[[1]])
    }
    factors
  }
  list(
    jobs = jobs, start = start, mode = 2L, samples = dim(x)[along], stored = data$stored,
    rank = max(rank), least = max(rank)
  )
}

tensor_resampling <- function(recipe, x, rank, mode) {
  input <- recipe_tensor(recipe, x)
  if (length(mode) > 1) abort_argument("mode", "the name or the number of one mode", mode)
  mode <- match_modes(mode %||% samples_among(input$modes), input$modes, "mode")
  rank <- check_count(rank, "rank")
  fixed <- tensor_fixed(recipe$arguments$fixed, rank, input)
  jobs <- function(items) {
    known <- fixed
    if (!is.null(known[[mode]])) known[[mode]] <- take(known[[mode]], 1, items)
    tensor_jobs(with_arguments(recipe, fixed = known), take_slices(input, mode, items), rank)
  }
  list(
    jobs = jobs, start = function(profiles, typical) append(unname(profiles), list(NULL), mode - 1),
    mode = mode, samples = input$dim[mode], stored = length(input$value), rank = rank, least = 2
  )
}

take_slices <- function(input, mode, items) {
  if (is.null(input$index)) {
    weights <- if (!is.null(input$weights)) take(array(input$weights, input$dim), mode, items)
    return(tensor_input(take(input$value, mode, items), weights = weights))
  }
  input$index[, mode] <- match(input$index[, mode], items)
  input$dim[mode] <- length(items)
  input$dimnames[[mode]] <- input$dimnames[[mode]][items]
  dropped <- which(is.na(input$index[, mode]))
  if (length(dropped) > 0) hide_cells(input, dropped) else input
}

stability_limits <- c(stable = 0.8, duplicate = 0.9)

stability_table <- function(fit, mode, stability) {
  names <- colnames(named_factors(fit)[[mode]])
  overlap <- component_overlap(fit)
  data.frame(
    component = names, share = unname(component_shares(fit)), stability = stability,
    nearest = overlap$similarity, neighbour = names[overlap$to],
    stable = stability >= stability_limits[["stable"]],
    duplicate = overlap$similarity > stability_limits[["duplicate"]]
  )
}

#' @export
print.nonneg_stability <- function(x, ...) {
  settings <- x$settings
  components <- x$components
  cat(sprintf(
    "Stability over %s, each on %s of the %s\n  %s of %s stable; cophenetic correlation %.3f\n\n",
    count_of(settings$runs, "run"), format_count(settings$size),
    count_of(settings$samples, "sample"), sum(components$stable),
    count_of(nrow(components), "component"), x$cophenetic
  ))
  flags <- c("", "unstable", "duplicate", "unstable, duplicate")
  components[[" "]] <- format(flags[2 - components$stable + 2 * components$duplicate])
  print_table(components[setdiff(names(components), c("stable", "duplicate"))], row.names = FALSE)
  invisible(x)
}

#' Plot the stability of components
#'
#' @param x The result of [stability()].
#' @param type `"components"` for each one's stability and its similarity to the nearest other, with
#'   the limits that flag it; `"consensus"` for how often the samples fall in the same cluster, in
#'   the order of their tree. The default is both.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' plot(stability(iris[1:4], 2, runs = 10), "consensus")
#' @export
plot.nonneg_stability <- function(x, type = NULL, ...) {
  check_no_dots(...)
  types <- c("components", "consensus")
  if (!is.null(type)) types <- check_choice(type, "type", types)
  with_panels(panel_grid(length(types), 0.8), {
    if ("components" %in% types) draw_stability(x$components)
    if ("consensus" %in% types) draw_consensus(x)
  })
  invisible(x)
}

draw_stability <- function(components) {
  at <- seq_len(nrow(components))
  axis <- item_axis(components$component, length(at))
  colours <- group_colours(2)
  set_margins(axis$lines, 2.5, 3.4, 1)
  graphics::plot.new()
  graphics::plot.window(c(0.4, length(at) + 0.6), c(0, 1.03), xaxs = "i", yaxs = "i")
  graphics::rect(at - 0.38, 0, at + 0.38, components$stability,
                 col = colours[2 - components$stable], border = NA)
  graphics::abline(h = stability_limits, lty = 2:3, col = "grey30")
  graphics::points(at, components$nearest, pch = 21, xpd = NA,
                   bg = c("white", "black")[1 + components$duplicate])
  graphics::axis(2)
  draw_item_axis(axis, "Components")
  graphics::title("Stability", line = 2.1)
  graphics::legend(
    mean(at), 1.03, c("stable", "unstable", "overlap", "duplicate"),
    pch = c(22, 22, 21, 21), pt.bg = c(colours, "white", "black"), col = c(colours, 1, 1),
    xjust = 0.5, yjust = 0, horiz = TRUE, bty = "n", xpd = NA, x.intersp = 0.6, text.width = NA,
    pt.cex = 1.3, cex = min(0.85, graphics::par("fin")[1] / (24 * line_height()))
  )
}

draw_consensus <- function(x) {
  order <- if (nrow(x$consensus) > 1) consensus_tree(x$consensus)$order else 1
  nouns <- paste0("Samples", if (length(order) < x$settings$samples) " (a random subset)")
  draw_heatmap(
    x$consensus[order, order, drop = FALSE], sprintf("Consensus (cophenetic %.3f)", x$cophenetic),
    nouns, scale = heat_scale(0:1), down = nouns
  )
}
