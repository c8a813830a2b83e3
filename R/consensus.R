# What many runs of one model agree on. The components of all the runs are numbered in one sequence.

# The factors of all modes but that of the samples, with columns of length 1.
component_profiles <- function(fit, mode) lapply(paired_factors(fit, mode)[-mode], unit_columns)

side_by_side <- function(profiles) do.call(Map, c(cbind, profiles))

profile_similarity <- function(a, b) {
  Reduce(`*`, Map(cosines, side_by_side(a), side_by_side(b)))
}

# The components of each run, in the columns of a matrix.
run_columns <- function(count, runs) matrix(seq_len(count), ncol = runs)

# The run whose components have the closest likenesses in the others.
typical_run <- function(similarity, runs) {
  best <- apply(run_columns(ncol(similarity), runs), 2, function(columns) {
    block <- similarity[, columns, drop = FALSE]
    block[cbind(seq_len(nrow(block)), max.col(block, "first"))]
  })
  which.max(colSums(matrix(rowSums(best), ncol = runs)))
}

# For each of some components (the rows), its match in each run.
matches_in_runs <- function(similarity) {
  columns <- run_columns(ncol(similarity), ncol(similarity) / nrow(similarity))
  matched <- apply(columns, 2, function(own) own[best_pairs(similarity[, own, drop = FALSE])[, 2]])
  matrix(matched, nrow(similarity))
}

mean_profiles <- function(profiles, similarity, typical) {
  own <- run_columns(ncol(similarity), length(profiles))[, typical]
  matches <- matches_in_runs(similarity[own, , drop = FALSE])
  lapply(side_by_side(profiles), function(all) {
    matched <- lapply(seq_along(profiles), function(run) all[, matches[, run], drop = FALSE])
    unname(Reduce(`+`, matched)) / length(profiles)
  })
}

# For each component of a fit, the mean silhouette of its matches in the runs.
silhouettes <- function(similarity, to_fit) {
  matches <- matches_in_runs(to_fit)
  runs <- ncol(matches)
  cluster <- row(matches)[order(matches)]
  sums <- t(rowsum(1 - similarity, cluster))
  own <- cbind(seq_along(cluster), cluster)
  within <- (sums[own] - (1 - diag(similarity))) / (runs - 1)
  between <- apply(replace(sums / runs, own, 1), 1, min)
  widths <- ifelse(between > 1e-12, pmin(pmax(1 - within / between, 0), 1), 0)
  as.vector(rowsum(widths, cluster)) / runs
}

# A pair that no run had is as in the consensus `fit`.
consensus_matrix <- function(fits, subsets, fit, mode) {
  amounts <- amounts_in(fit, mode)
  shown <- sort(sample.int(nrow(amounts), min(nrow(amounts), most_consensus_samples)))
  labels_in <- function(fit, items) {
    as.integer(largest_component(amounts_in(fit, mode)[match(shown, items), , drop = FALSE]))
  }
  labels <- do.call(cbind, Map(labels_in, fits, subsets))
  together <- count_agreements(labels)
  both <- count_agreements(0 * labels)
  overall <- count_agreements(cbind(labels_in(fit, seq_len(nrow(amounts)))))
  consensus <- (together + (both == 0) * overall) / pmax(both, 1)
  diag(consensus) <- 1
  dimnames(consensus) <- rep(list(rownames(amounts)[shown]), 2)
  consensus
}

most_consensus_samples <- 500

# For each pair of rows, in how many columns they have the same label.
count_agreements <- function(labels) {
  members <- do.call(cbind, lapply(unique(c(labels)), function(label) labels == label))
  members <- 1 * (members & !is.na(members))
  all_cells(list(members, members))
}

consensus_tree <- function(consensus) stats::hclust(stats::as.dist(1 - consensus), "average")

cophenetic_correlation <- function(consensus) {
  distances <- 1 - consensus[lower.tri(consensus)]
  if (length(unique(distances)) < 2) return(NA_real_)
  stats::cor(distances, as.vector(stats::cophenetic(consensus_tree(consensus))))
}
