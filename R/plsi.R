#' Probabilistic latent semantic indexing
#'
#' A topic model of word counts. Each document is a mixture of `rank` topics, and each topic a
#' distribution over the words:
#' \deqn{P(i \mid j) = \sum_k P(i \mid k)\, P(k \mid j).}
#' The fit maximises the log-likelihood \eqn{\sum_{ij} x_{ij} \log P(i \mid j)}. That is the same
#' problem as [nmf()] under the `"kl"` loss, so `w %*% h` holds the expected counts, and all that
#' works on such a fit works on this one. Sparse input stays sparse.
#'
#' Words are the features, and documents the samples. [perplexity()] scores held-out documents, and
#' `predict(fit, newdata, type = "share")` gives their topic proportions.
#'
#' @inheritParams nmf
#' @param x Non-negative counts without `NA`, in any form that [nmf()] takes.
#' @param rank A whole number of topics, at most the smaller dimension of `x`.
#' @param solver `"auto"` (also `"cd"`) is the fast solver of [nmf()]. `"mu"` is Hofmann's EM, as
#'   published: it updates both matrices from one expectation step.
#' @param fixed Known topics: `list(w = known)` with one in each column or, when the documents are
#'   in rows, `list(h = known)` with one in each row. They count in `rank`, and come first.
#' @param object A fit from `plsi()`.
#' @param ... Not used.
#' @return A [fit][nonneg_fit] of class `nonneg_plsi`, with three more fields. Whichever way the
#'   documents lie, `word_topic` is words by topics and `topic_document` is topics by documents, and
#'   their columns sum to 1. An empty document has the topic proportions of the whole corpus, and an
#'   unused topic is uniform. `log_likelihood` omits the multinomial coefficients.
#'
#'   `logLik()` gives that value, with the number of free probabilities and the number of tokens.
#' @references
#' Hofmann T (1999). Probabilistic latent semantic indexing. *Proceedings of SIGIR*, 22, 50-57.
#'
#' Gaussier E, Goutte C (2005). Relation between PLSA and NMF and implications. *Proceedings of
#' SIGIR*, 28, 601-602.
#' @examples
#' set.seed(1)
#' counts <- simulate_matrix(c(200, 60), rank = 3, noise = 0.7, family = "poisson")$x
#' fit <- plsi(counts, 3)
#' fit$topic_document[, 1:5]
#' AIC(plsi(counts, 2), fit, plsi(counts, 4))
#' @export
plsi <- function(x, rank, samples = NULL, solver = "auto", init = "auto", starts = NULL,
                 search = "restarts", fixed = NULL, control = NULL) {
  if (identical(solver, "mu")) solver <- new_solver("mu", simultaneous = TRUE)
  arguments <- c(as.list(environment()), loss = "kl")
  model <- list(
    name = "plsi", signed_basis = FALSE, complete = TRUE, extend = add_probabilities,
    survey = function(data) count_sums(data, resolve_threads(control$threads))
  )
  fit_matrix(model, arguments, names(match.call()))
}

#' @rdname plsi
#' @export
logLik.nonneg_plsi <- function(object, ...) {
  check_no_dots(...)
  settings <- check_fit(object)$settings
  structure(
    object$log_likelihood,
    df = settings$parameters, nobs = settings$tokens, class = "logLik"
  )
}

add_probabilities <- function(fit, data) {
  basis <- basis_of(fit)
  counts <- t(topic_counts(fit))
  fit$word_topic <- as_distributions(basis)
  fit$topic_document <- as_distributions(counts, rowSums(counts))

  # The KL loss is sum(x log(x / y) - x + y), which spares forming y.
  sums <- data$survey
  lengths <- sums$lengths
  expected <- colSums(counts)
  used <- lengths > 0
  fit$log_likelihood <- sums$x_log_x - fit$loss_value + sum(expected - lengths) -
    sum(lengths[used] * log(expected[used]))

  words <- data$features - length(data$zero_features)
  free <- ncol(basis) - fit$settings$fixed
  fit$settings$parameters <- free * max(words - 1, 0) + sum(used) * (ncol(basis) - 1)
  fit$settings$tokens <- sum(lengths)
  fit
}

# The documents' lengths, and sum(x log(x)). The KL loss of the mean is sum(x log(x / mean)).
count_sums <- function(data, threads) {
  x <- data$x
  mode <- data$modes[2]
  lengths <- if (is_split(x)) unlist(map_split(x, "margin_sums", mode)) else margin_sums(x, mode)
  mean <- sum(lengths) / data$observed
  if (mean == 0) return(list(lengths = lengths, x_log_x = 0))
  flat <- list(matrix(1, data$features), matrix(mean, length(lengths)))
  loss <- total_loss(data, flat, resolve_loss("kl", FALSE), threads)
  list(lengths = lengths, x_log_x = loss + sum(lengths) * log(mean))
}

# The tokens that each document is expected to draw from each topic, with a row for each document.
topic_counts <- function(fit) scale_columns(scores_of(fit), colSums(basis_of(fit)))

# Columns that sum to 1. One of zeros takes the shape of `fallback`.
as_distributions <- function(x, fallback = 0) {
  x[, colSums(x) == 0] <- if (sum(fallback) > 0) fallback else 1
  scale_columns(x, 1 / colSums(x))
}
