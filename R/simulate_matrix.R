#' A noisy, incomplete matrix with known components
#'
#' Draws `w` and `h`, and spoils their product with noise, outliers and gaps. The samples are in
#' columns.
#'
#' The non-zero entries of a factor are uniform on (0.2, 1), and for a `"signed"` basis have random
#' signs. Every feature and every sample has at least one component. Unless `sparsity` is 0, every
#' component also has a feature and a sample to itself, so a non-negative factorization is unique.
#'
#' @param dim Two whole numbers: how many features and samples.
#' @param rank A whole number of components, at most the smaller of `dim`.
#' @param missing A number from 0 to 1: the chance that an entry is `NA`.
#' @param noise A number: the norm of the noise over that of the signal. Gaussian noise may make
#'   entries negative. Poisson noise has this size on average, which sets the size of the counts:
#'   they are typically `1 / noise^2`.
#' @param family `"gaussian"`, or `"poisson"` for counts.
#' @param basis `"nonnegative"` for [nmf()], or `"signed"` for [snmf()].
#' @param outliers A number from 0 to 1: the chance that an entry is moved by 5 to 10 times the
#'   signal's root mean square. It moves up, or either way if the basis is signed.
#' @param sparsity A number from 0 to 1: the chance that a feature or sample lacks each component
#'   other than its first. At 1 they form clusters.
#' @return A list: `x`, the matrix of readings; `signal`, the complete matrix without noise, which
#'   is `w %*% h`; `w`, with columns of unit length; `h`, with its largest component first; and
#'   `outliers`, a logical matrix.
#' @seealso [simulate_tensor()], [match_components()]
#' @examples
#' set.seed(1)
#' data <- simulate_matrix(c(100, 60), rank = 3, missing = 0.2, outliers = 0.03)
#' match_components(nmf(data$x, 3), data$w)
#' match_components(nmf(data$x, 3, loss = "l1"), data$w)
#' @export
simulate_matrix <- function(dim = c(100, 50), rank = 3, missing = 0, noise = 0.1,
                            family = "gaussian", basis = "nonnegative", outliers = 0,
                            sparsity = 0.5) {
  if (!is.numeric(dim) || length(dim) != 2) abort_argument("dim", "two whole numbers", dim)
  dim <- vapply(dim, check_count, 0L, name = "dim")
  rank <- check_count(rank, "rank", max = min(dim))
  missing <- check_number(missing, "missing", 0, 1)
  outliers <- check_number(outliers, "outliers", 0, 1)
  sparsity <- check_number(sparsity, "sparsity", 0, 1)
  counts <- check_choice(family, "family", c("gaussian", "poisson")) == "poisson"
  signed <- check_choice(basis, "basis", c("nonnegative", "signed")) == "signed"
  noise <- check_number(noise, "noise", min = if (counts) 1e-6 else 0)
  if (counts && signed) abort_argument("basis", "\"nonnegative\" for Poisson counts", basis)
  check_memory(40 * prod(dim), sprintf("A %s matrix", format_dim(dim)))

  signs <- function(count) if (signed) sample(c(-1, 1), count, replace = TRUE) else 1
  w <- unit_columns(sparse_factor(dim[[1]], rank, sparsity) * signs(dim[[1]] * rank))
  scores <- sparse_factor(dim[[2]], rank, sparsity)
  scores <- scores[, order(column_lengths(scores), decreasing = TRUE), drop = FALSE]
  signal <- all_cells(list(w, scores))
  scale <- if (counts) sum(signal) / sum(signal^2) / noise^2 else 1 / sqrt(mean(signal^2))
  signal <- scale * signal

  x <- add_noise(signal, noise, counts)
  wild <- array(stats::runif(length(x)) < outliers, dim(x))
  moves <- stats::runif(sum(wild), 5, 10) * sqrt(mean(signal^2)) * signs(sum(wild))
  x[wild] <- x[wild] + if (counts) ceiling(moves) else moves
  x[stats::runif(length(x)) < missing] <- NA
  list(x = x, signal = signal, w = w, h = scale * t(scores), outliers = wild & !is.na(x))
}

sparse_factor <- function(size, rank, sparsity) {
  present <- matrix(stats::runif(size * rank) > sparsity, size)
  if (sparsity > 0) present[seq_len(rank), ] <- FALSE
  present[cbind(seq_len(size), rep_len(seq_len(rank), size))] <- TRUE
  present[sample.int(size), , drop = FALSE] * stats::runif(size * rank, 0.2, 1)
}

add_noise <- function(signal, noise, counts) {
  if (counts) return(array(as.double(stats::rpois(length(signal), signal)), dim(signal)))
  error <- stats::rnorm(length(signal))
  signal + error * noise * sqrt(sum(signal^2) / sum(error^2))
}
