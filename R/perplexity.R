#' Perplexity of held-out documents
#'
#' How well a topic model predicts text that it has not seen; lower is better. A model that guesses
#' evenly among \eqn{n} words has perplexity \eqn{n}.
#'
#' Each token of `newdata` goes at random to one of two halves. The first half of a document gives
#' its topic proportions. The result is \eqn{\exp(-\ell)}, where \eqn{\ell} is the mean
#' log-probability of the tokens in the second halves. To compare fits on the same halves, call
#' [set.seed()] before each.
#'
#' A fitted topic gives most words a probability of 0, and all new words. So `pseudocount` is first
#' added to every word's expected count in every topic, for the words that occur in the fitted or
#' the new documents. No token is left out, and the result is finite.
#'
#' @param fit A fit from [plsi()], or from [nmf()] under the `"kl"` loss.
#' @param newdata Whole counts for documents that lie the same way as those fitted, in any form that
#'   [nmf()] takes. If both sides name their words, the vocabularies may differ.
#' @param pseudocount A positive number.
#' @return A number.
#' @references Wallach HM, Murray I, Salakhutdinov R, Mimno D (2009). Evaluation methods for topic
#'   models. *Proceedings of ICML*, 26, 1105-1112.
#' @examples
#' set.seed(1)
#' counts <- simulate_matrix(c(200, 100), rank = 3, noise = 0.7, family = "poisson")$x
#' sapply(1:4, function(rank) perplexity(plsi(counts[, 1:70], rank), counts[, 71:100]))
#' @export
perplexity <- function(fit, newdata, pseudocount = 0.1) {
  if (!inherits(fit, "nonneg_matrix") || !is_kl(check_fit(fit)$settings$loss)) {
    abort_argument("fit", "made by `plsi()`, or by `nmf()` under the \"kl\" loss", fit)
  }
  if (missing(newdata)) abort("`newdata` is required.")
  if (check_number(pseudocount, "pseudocount") <= 0) {
    abort_argument("pseudocount", "above 0", pseudocount)
  }
  sizes <- colSums(topic_counts(fit))
  topics <- scale_columns(as_distributions(basis_of(fit)), sizes)
  corpus <- join_vocabularies(topics, as_documents(newdata, fit))
  topics <- as_distributions(corpus$topics + pseudocount)

  first <- second <- corpus$documents
  first@x <- as.double(stats::rbinom(length(first@x), first@x, 0.5))
  second@x <- second@x - first@x
  if (sum(second@x) == 0) abort("`newdata` has too few tokens: none was left to score.")
  proportions <- t(as_distributions(t(fold_in(topics, Matrix::drop0(first))), sizes))
  probabilities <- cells_at(list(topics, proportions), stored_index(second))
  exp(-sum(second@x * log(probabilities)) / sum(second@x))
}

# A sparse matrix of whole counts, with a column for each document.
as_documents <- function(newdata, fit) {
  x <- as_new_data(newdata, if (samples_in_rows(fit)) 2 else 1, rownames(basis_of(fit)))
  if (is_split(x)) abort_split("newdata")
  if (is_entries(x)) x <- as.array(x)
  values <- stored_values(x)
  invalid <- !is.finite(values) | values < 0 | values != round(values)
  if (any(invalid)) {
    abort("`newdata` must hold whole counts, but it holds %s.", format(values[invalid][1]))
  }
  x <- Matrix::drop0(general_matrix(methods::as(x, "CsparseMatrix"), "newdata"))
  if (samples_in_rows(fit)) Matrix::t(x) else x
}

# Both with a row for each word that occurs in either.
join_vocabularies <- function(topics, documents) {
  fitted <- rownames(topics)
  given <- rownames(documents)
  if (!is.null(fitted) && !is.null(given) && !identical(fitted, given)) {
    if (!any(given %in% fitted)) abort("`newdata` has none of the words that were fitted.")
    words <- c(fitted, given[!given %in% fitted])
    rows <- match_items(given, length(given), words, length(words), "newdata", "word")
    index <- stored_index(documents)
    documents <- Matrix::sparseMatrix(
      (rows %||% seq_along(given))[index[, 1]], index[, 2],
      x = documents@x, dims = c(length(words), ncol(documents))
    )
    topics <- rbind(topics, matrix(0, length(words) - nrow(topics), ncol(topics)))
  }
  match_items(NULL, nrow(topics), NULL, nrow(documents), "newdata", "word")
  occurs <- rowSums(topics) > 0 | Matrix::rowSums(documents) > 0
  list(topics = topics[occurs, , drop = FALSE], documents = documents[occurs, , drop = FALSE])
}

# Each document's expected tokens from each topic.
fold_in <- function(topics, documents) {
  none <- numeric(ncol(topics))
  settings <- list(
    model = "plsi", samples = "columns", loss = loss_beta(1),
    scoring = list(scale = 0, squares = none, absolutes = none)
  )
  solve_scores(documents, NULL, 1, seq_len(nrow(topics)), topics, settings)
}
