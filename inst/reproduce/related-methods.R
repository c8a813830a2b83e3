# Guo and Bao's comparison of NMF with the SVD, k-means and PLSI, and the models of a special form
# as ways to cluster. vignette("related-methods") shows the results. From the top of the checkout:
#
#   Rscript inst/reproduce/related-methods.R [repeats]
#
# The paper has no experiment of its own. The data is all the ORL faces, at 64 x 64 from loon.data,
# and the help pages of eight of R's packages.
library(nonneg)
source("inst/reproduce/help-pages.R")

repeats <- as.integer(c(commandArgs(trailingOnly = TRUE), 5)[1])
pixels <- as.matrix(get(data("faces", package = "loon.data", envir = environment())))
sets <- list(
  faces = list(x = unname(pixels) / 255, labels = rep(1:40, each = 10)),
  text = help_pages(
    c("base", "datasets", "graphics", "grDevices", "grid", "methods", "stats", "utils")
  )
)

save_table <- function(rows, name) {
  table <- do.call(rbind, rows)
  table[] <- lapply(table, function(column) if (is.double(column)) signif(column, 4) else column)
  path <- sprintf("inst/reproduce/results/related-methods-%s.csv", name)
  utils::write.csv(table, path, row.names = FALSE)
}

describe_set <- function(name, rank) {
  data.frame(data = name, size = paste(dim(sets[[name]]$x), collapse = " x "), rank)
}

features <- function(name, rank) {
  set.seed(1)
  cbind(describe_set(name, rank), compare_features(sets[[name]]$x, rank)$table)
}

# Each sample at length 1, with words weighted by their rarity, so that long pages do not dominate.
weighted <- function(x) {
  x <- as.matrix(x * log1p(ncol(x) / Matrix::rowSums(x > 0)))
  sweep(x, 2, sqrt(colSums(x^2)), "/")
}

# Links each sample to its nearest by angle, and divides by the square roots of the degrees.
neighbour_graph <- function(x) {
  count <- floor(log2(ncol(x))) + 1
  nearest <- apply(-crossprod(x), 2, order)[1 + seq_len(count), ]
  links <- Matrix::sparseMatrix(nearest, col(nearest), x = 1, dims = rep(ncol(x), 2))
  links <- links + Matrix::t(links)
  scaling <- Matrix::Diagonal(x = 1 / sqrt(Matrix::rowSums(links)))
  scaling %*% links %*% scaling
}

clusterings <- function(name) {
  x <- weighted(sets[[name]]$x)
  graph <- neighbour_graph(x)
  bits <- x > rowMeans(x)
  rank <- length(unique(sets[[name]]$labels))
  methods <- list(
    `k-means` = function() stats::kmeans(t(x), rank, iter.max = 100)$cluster,
    NMF = function() clusters(nmf(x, rank)),
    convex = function() clusters(convex_nmf(x, rank)),
    orthogonal = function() clusters(orthogonal_nmf(x, rank)),
    tri = function() clusters(tri_nmf(x, rank)),
    symmetric = function() clusters(symmetric_nmf(graph, rank)),
    binary = function() clusters(binary_nmf(bits, rank))
  )
  scores <- t(vapply(methods, function(method) {
    rowMeans(vapply(seq_len(repeats), function(seed) {
      set.seed(seed)
      cluster_scores(method(), sets[[name]]$labels)
    }, numeric(3)))
  }, numeric(3)))
  data.frame(describe_set(name, rank), repeats, method = names(methods), scores, row.names = NULL)
}

save_table(Map(features, rep(names(sets), each = 2), c(10, 49, 10, 25)), "features")
save_table(lapply(names(sets), clusterings), "clusters")
