#' Clusters from a fit
#'
#' Groups the samples, the features, or the slices of one mode of a tensor.
#'
#' Both methods look at how much each component adds to an item, so they do not depend on how the
#' factors are scaled. `"max"` gives each item to the component that adds most. `"kmeans"` scales
#' each item's amounts to length 1 and runs [stats::kmeans()] from 10 starts. Prefer it when the
#' components are parts that the groups share, as with faces, or when there are more components than
#' groups.
#'
#' Of more than `2000 + 50 * k` items, so many random ones choose among the starts, and ten rounds
#' of Lloyd's algorithm on all of them follow.
#'
#' @param fit A [fit][nonneg_fit].
#' @param of `"samples"` or `"features"`. For a tensor, also the name or number of a mode. Its
#'   samples are in the mode called `"sample"`, or else the first; its features are in the first of
#'   the others.
#' @param method `"max"` or `"kmeans"`.
#' @param k For `"kmeans"`, a whole number of clusters. The default is the rank.
#' @return A factor with an element for each item, named as the items are. Its levels are the
#'   components under `"max"`, and the clusters' numbers, largest first, under `"kmeans"`. An item
#'   to which no component adds anything is `NA`.
#' @seealso [cluster_scores()]
#' @examples
#' set.seed(1)
#' fit <- nmf(iris[1:4], 2)
#' table(clusters(fit), iris$Species)
#' table(clusters(fit, method = "kmeans", k = 3), iris$Species)
#' clusters(fit, of = "features")
#' @export
clusters <- function(fit, of = "samples", method = "max", k = NULL) {
  amounts <- amounts_in(check_any_fit(fit), find_mode(fit, of))
  method <- check_choice(method, "method", c("max", "kmeans"))
  if (method == "max" && !is.null(k)) {
    abort("`k` needs `method = \"kmeans\"`: \"max\" gives a cluster for each component.")
  }
  labels <- if (method == "max") {
    largest_component(amounts)
  } else {
    kmeans_clusters(amounts, check_count(k %||% ncol(amounts), "k"))
  }
  stats::setNames(labels, rownames(amounts))
}

# A factor, which is NA for a row of zeros.
largest_component <- function(amounts) {
  largest <- max.col(amounts, "first")
  largest[amounts[cbind(seq_along(largest), largest)] == 0] <- NA
  structure(largest, levels = colnames(amounts), class = "factor")
}

kmeans_clusters <- function(amounts, k) {
  present <- rowSums(amounts != 0) > 0
  labels <- rep(NA_integer_, nrow(amounts))
  if (any(present)) {
    found <- kmeans_labels(t(unit_columns(t(unname(amounts)[present, , drop = FALSE]))), k)
    labels[present] <- match(found, order(tabulate(found, k), decreasing = TRUE))
  }
  factor(labels, seq_len(k))
}

# Of many points, a sample chooses among the starts.
kmeans_labels <- function(points, k) {
  most <- 2000 + 50 * k
  tried <- if (nrow(points) > most) points[sample.int(nrow(points), most), , drop = FALSE]
  if (is.null(tried) || count_distinct(tried) < k) tried <- points
  distinct <- count_distinct(tried)
  if (k > distinct) {
    abort("`k` must be at most %s, the number of distinct items, not %s.", distinct, k)
  }
  if (k == 1 || k == nrow(points)) return(rep_len(seq_len(k), nrow(points)))
  # It warns when one start is cut short, though the best of them is sound.
  found <- suppressWarnings(stats::kmeans(tried, k, iter.max = 100, nstart = 10))
  if (nrow(tried) < nrow(points)) {
    found <- suppressWarnings(stats::kmeans(points, found$centers, algorithm = "Lloyd"))
  }
  found$cluster
}

count_distinct <- function(points) sum(!duplicated(round(points, 12)))

#' Agreement between clusters and known groups
#'
#' @param predicted,truth Vectors or factors of labels, with an element for each item. The labels
#'   themselves do not matter, and there may be different numbers of them. If both have distinct
#'   names, items are matched by name. An item whose `truth` is `NA` is left out. One whose
#'   `predicted` is `NA` counts as wrong, and as a cluster of its own.
#' @return A named vector. Each score is 1 for perfect agreement.
#' * `accuracy`: the fraction that agree under the best one-to-one pairing of clusters and groups.
#' * `nmi`: the mutual information over the mean of the two entropies.
#' * `ari`: the adjusted Rand index, which is 0 on average for random clusters.
#' @references Hubert L, Arabie P (1985). Comparing partitions. *Journal of Classification*, 2,
#'   193-218.
#' @examples
#' cluster_scores(clusters(nmf(iris[1:4], 3), method = "kmeans"), iris$Species)
#' @export
cluster_scores <- function(predicted, truth) {
  check_labels(predicted, "predicted")
  truth <- align_labels(truth, names(predicted), length(predicted), "truth")
  if (all(is.na(truth))) abort("`truth` must have a label that is not `NA`.")
  predicted <- predicted[!is.na(truth)]
  truth <- truth[!is.na(truth)]
  placed <- !is.na(predicted)
  group <- match(truth, unique(truth))
  cluster <- match(predicted[placed], unique(predicted[placed]))
  size <- c(max(cluster, 1L), max(group))
  if (prod(size) > 4e6) {
    abort("A table of %s labels is too large. Are these clusters?", format_dim(size))
  }
  cells <- cluster + size[1] * (group[placed] - 1L)
  counts <- matrix(as.double(tabulate(cells, prod(size))), size[1])
  alone <- rep(1, sum(!placed))
  parts <- list(both = c(counts, alone), a = c(rowSums(counts), alone), b = tabulate(group))

  entropies <- vapply(parts, entropy, 0)
  total <- entropies[["a"]] + entropies[["b"]]
  pairs <- vapply(parts, function(sizes) sum(choose(sizes, 2)), 0)
  chance <- pairs[["a"]] * (pairs[["b"]] / max(choose(length(truth), 2), 1))
  room <- (pairs[["a"]] + pairs[["b"]]) / 2 - chance
  c(
    accuracy = sum(counts[best_pairs(counts)]) / length(truth),
    nmi = if (total > 0) max(0, 2 * (total - entropies[["both"]]) / total) else 1,
    ari = if (room > 0) (pairs[["both"]] - chance) / room else 1
  )
}

entropy <- function(sizes) {
  shares <- sizes[sizes > 0] / sum(sizes)
  -sum(shares * log(shares))
}

check_labels <- function(labels, name) {
  if (!is.atomic(labels) || length(labels) == 0 || length(dim(labels)) > 1) {
    abort_argument(name, "a vector or factor of labels", labels)
  }
  labels
}

# A label for each of `count` items, by name where both sides have distinct ones.
align_labels <- function(labels, items, count, name) {
  check_labels(labels, name)
  if (!are_distinct_names(items) || !are_distinct_names(names(labels))) items <- NULL
  positions <- match_items(items, count, names(labels), length(labels), name, "label")
  if (is.null(positions)) labels else labels[positions]
}
