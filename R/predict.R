#' Scores of the fitted samples, and of new ones
#'
#' `coef()` gives the scores that a fit holds. `predict()` finds those of new samples, for the fit's
#' basis and under its own loss and penalties. A sample's scores do not depend on the other samples,
#' and a converged fit ends with this same solve, so the two agree on the data that was fitted.
#'
#' Where the loss is not convex (`"is"`, a `beta` outside 1 to 2, or `p` below 1), the scores are a
#' local minimum. Under `"kl"` and any lower `beta`, a feature that is 0 in every basis vector
#' cannot be fitted, so it is ignored.
#'
#' @param object A matrix [fit][nonneg_fit].
#' @param type `"amount"` for the scores themselves, or `"share"` for each sample's scores as
#'   fractions of their sum. Shares do not depend on how `fixed` components were scaled.
#' @param newdata Samples that lie the same way as those fitted, in any form that [nmf()] takes, or
#'   one sample as a vector. Features are matched by name if both sides have names; spare ones are
#'   left out. `NA` is missing.
#' @param weights A non-negative matrix shaped like `newdata`. They are put on the scale of the
#'   weights that were fitted.
#' @param ... Not used.
#' @return A matrix with a column for each sample, or a row if the samples were in rows. A sample in
#'   which nothing was observed is `NA` in `predict()`. If features were ignored, the attribute
#'   `unseen` counts those in which `newdata` was not zero.
#' @examples
#' fit <- nmf(USArrests[1:45, ], 2)
#' head(coef(fit, "share"))
#' predict(fit, USArrests[46:50, ])
#' @export
predict.nonneg_matrix <- function(object, newdata, weights = NULL, type = "amount", ...) {
  check_no_dots(...)
  check_choice(type, "type", score_types)
  if (missing(newdata)) abort("`newdata` is required. `coef()` gives the scores that were fitted.")
  settings <- check_fit(object)$settings
  basis <- paired_factors(object)$features
  mode <- if (samples_in_rows(object)) 2 else 1
  given <- as_new_data(newdata, mode, rownames(basis))
  if (!is.null(weights) && !is.null(dim(weights))) {
    weights <- align_matrix(as_data(weights, "weights"), dim(given), dimnames(given), "weights")
  }
  features <- match_items(
    rownames(basis), nrow(basis), dimnames(given)[[mode]], dim(given)[mode], "newdata", "feature"
  ) %||% seq_len(nrow(basis))

  ignores <- settings$loss$family == "beta" && settings$loss$power <= 1
  seen <- setdiff(which(!ignores | rowSums(basis) > 0), object$unidentified[[mode]])
  # The penalties are on whole basis vectors, whichever features are left out.
  scales <- reciprocal(column_lengths(basis))
  if (settings$model %in% discrete_models) scales[] <- 1
  unit_basis <- scale_columns(basis, scales)[seen, , drop = FALSE]
  scores <- solve_scores(given, weights, mode, features[seen], unit_basis, settings)
  scores <- scale_columns(scores, scales)
  dimnames(scores) <- c(dimnames(given)[3 - mode] %||% list(NULL), list(colnames(basis)))
  scores <- present_scores(scores, object, type)
  unseen <- if (ignores) {
    count_nonzero(given, mode, setdiff(seq_len(dim(given)[mode]), features[seen]))
  }
  if (isTRUE(unseen > 0)) attr(scores, "unseen") <- unseen
  scores
}

#' @rdname predict.nonneg_matrix
#' @export
coef.nonneg_matrix <- function(object, type = "amount", ...) {
  check_no_dots(...)
  present_scores(scores_of(check_fit(object)), object, check_choice(type, "type", score_types))
}

score_types <- c("amount", "share")

present_scores <- function(scores, fit, type) {
  if (type == "share") {
    basis <- paired_factors(fit)$features
    sizes <- if (is_kl(fit$settings$loss)) colSums(basis) else column_lengths(basis)
    scores <- scale_columns(scores, sizes)
    scores <- scores * reciprocal(rowSums(scores))
  }
  as_held(scores, fit)
}

# `mode` is that of the features.
as_new_data <- function(newdata, mode, features) {
  if (is.atomic(newdata) && length(newdata) > 0 && length(dim(newdata)) < 2) {
    newdata <- if (mode == 1) as.matrix(newdata) else t(as.matrix(newdata))
  }
  # Columns that were not fitted, such as labels, need not be numeric.
  if (is.data.frame(newdata) && mode == 2 && any(features %in% names(newdata))) {
    spare <- !names(newdata) %in% features & !vapply(newdata, is.numeric, NA)
    if (any(spare)) newdata <- newdata[!spare]
  }
  as_any_data(newdata, c("columns", "rows")[mode], "newdata")
}

# With a row for each sample of `x`, from the given features alone.
solve_scores <- function(x, weights, mode, features, basis, settings) {
  if (length(features) == 0) return(matrix(0, dim(x)[3 - mode], ncol(basis)))
  if (is_split(x)) {
    check_split_options(list(weights = weights))
    return(do.call(rbind, map_split(x, "solve_scores", NULL, mode, features, basis, settings)))
  }
  if (!identical(features, seq_len(dim(x)[mode]))) {
    if (!is.null(weights)) weights <- take_weights(weights, x, mode, features)
    x <- take(x, mode, features)
  }
  threads <- resolve_threads()
  scoring <- settings$scoring
  data <- open_data(x, settings$samples, weights, threads, scoring$scale, "newdata")
  on.exit(close_data(data))
  check_domain(data, settings$loss, "newdata")
  if (settings$model %in% discrete_models) return(discrete_scores(data, basis, settings, threads))

  # The penalty must weigh the same against these weights as against those fitted.
  relative <- if (is.null(weights)) 1 else data$weight_scale / scoring$weight_scale
  scores <- native(cpp_scores(
    data$handle, basis, settings$loss, settings$smoothing %||% 0,
    scoring$squares * relative, scoring$absolutes * relative, threads
  ))
  scores[data$unobserved_samples, ] <- NA
  scores
}

take_weights <- function(weights, x, mode, features) {
  if (!is.null(dim(weights))) return(take(weights, mode, features))
  if (!is_entries(x) || length(weights) != length(x$value)) return(weights)
  weights[x$index[, mode] %in% features]
}

count_nonzero <- function(x, mode, items) {
  if (length(items) == 0) return(0L)
  sum(is_nonzero(x, mode, items))
}

is_nonzero <- function(x, mode, items) {
  if (is_split(x)) return(Reduce(`|`, map_split(x, "is_nonzero", mode, items)))
  part <- take(x, mode, items)
  margin_sums((if (is_entries(part)) entries_matrix(part) else part) != 0, mode) > 0
}
