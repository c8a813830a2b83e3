#' Scores of the fitted slices of a tensor, and of new ones
#'
#' The scores of a mode are its factor times `lambda`: how much of each component a slice holds.
#' `coef()` gives those of the fit. `predict()` finds those of new slices, such as new samples or
#' new days, which may have gaps of their own. It holds the other modes as they are and solves
#' exactly, under the fit's own penalties, so a slice's scores do not depend on the other slices.
#'
#' The slices of a mode that is kept smooth depend on each other, so `predict()` refuses that mode.
#'
#' @param object A fit from [ntf_masked()].
#' @param newdata Anything that [ntf_masked()] takes, with the fit's modes in their order; or one
#'   slice, without `mode`. The levels of the other modes are matched by name if both sides have
#'   names, and spare ones are left out. From [as_tensor()], levels that it lacks are missing.
#' @param mode The name or the number of the mode that the slices belong to. The default is the mode
#'   called `sample` or `samples`, or else the first.
#' @param weights,mask As in [ntf_masked()], for `newdata`. Weights are put on the scale of those
#'   that were fitted.
#' @inheritParams predict.nonneg_matrix
#' @return A matrix with a row for each slice and a column for each component. A slice in which
#'   nothing was observed is `NA` in `predict()`.
#' @examples
#' x <- simulate_tensor(c(time = 30, wavelength = 20, sample = 12), rank = 2, missing = 0.5)$x
#' fit <- ntf_masked(x[, , 1:10], 2)
#' coef(fit, mode = "sample")
#' predict(fit, x[, , 11:12], mode = "sample")
#' @export
predict.nonneg_tensor <- function(object, newdata, weights = NULL, mode = "samples", mask = NULL,
                                  ...) {
  check_no_dots(...)
  if (missing(newdata)) abort("`newdata` is required. `coef()` gives the scores that were fitted.")
  mode <- find_mode(check_tensor_fit(object), mode, "mode")
  rules <- object$settings$by_mode
  if (rules$strength[mode] > 0 || is.finite(rules$radius[mode])) {
    abort(
      "The slices of %s are tied by `smooth`, so new ones have no scores. Fit them with the rest.",
      quote_text(fit_modes(object)[mode])
    )
  }
  slices <- lapply(list(newdata, mask, weights), as_slices, mode, length(object$factors))
  input <- tensor_input(slices[[1]], slices[[2]], slices[[3]], "newdata")
  input <- on_fitted_levels(input, object, mode)
  scores <- matrix(
    0, input$dim[mode], length(object$lambda),
    dimnames = list(input$dimnames[[mode]], names(object$lambda))
  )

  lengths <- Reduce(`*`, lapply(object$factors[-mode], column_lengths))
  alive <- lengths > 0 & object$lambda > 0
  if (any(alive)) {
    known <- replace(lapply(object$factors, `[`, , alive, drop = FALSE), mode, list(NULL))
    rules$radius[] <- Inf
    model <- c(rules, list(rank = sum(alive), ridge = object$settings$ridge, fixed = known))
    found <- native(cpp_predict_tensor(
      input, model, mode, object$settings$observed,
      if (is.null(weights)) 1 else object$settings$weight_scale, resolve_threads()
    ))
    scores[, alive] <- scale_columns(found, 1 / lengths[alive])
  }
  scores[!observed_slices(input, mode), ] <- NA
  scores
}

#' @rdname predict.nonneg_tensor
#' @export
coef.nonneg_tensor <- function(object, type = "amount", mode = "samples", ...) {
  check_no_dots(...)
  mode <- find_mode(check_tensor_fit(object), mode, "mode")
  if (check_choice(type, "type", c("amount", "share")) == "amount") {
    return(scale_columns(object$factors[[mode]], object$lambda))
  }
  scores <- amounts_in(object, mode)
  scores * reciprocal(rowSums(scores))
}

# Gives a single slice its mode back.
as_slices <- function(x, mode, order) {
  if (is.null(x) || !is.atomic(x) || max(length(dim(x)), 1) != order - 1) return(x)
  x <- as.array(x)
  labels <- if (!is.null(dimnames(x))) append(dimnames(x), list(NULL), mode - 1)
  array(x, append(dim(x), 1L, mode - 1), labels)
}

# New data at the levels that the fit knows, numbered as the fit numbers them.
on_fitted_levels <- function(input, fit, mode) {
  modes <- fit_modes(fit)
  if (length(input$dim) != length(modes)) {
    abort("`newdata` must have %s, not %s.", count_of(length(modes), "mode"), length(input$dim))
  }
  if (setequal(input$modes, modes) && any(input$modes != modes)) {
    abort("`newdata` must have its modes in the order %s.", list_text(modes, most = Inf))
  }
  from_table <- !is.null(input$index)
  for (other in seq_along(modes)[-mode]) {
    rows <- fitted_levels(fit$factors[[other]], input, other, from_table)
    rows[rows %in% fit$unidentified[[other]]] <- NA
    input <- renumber_levels(input, other, rows, nrow(fit$factors[[other]]))
  }
  input
}

# Gives a mode `size` levels, and moves its slices to the `new` ones. NA drops a slice.
renumber_levels <- function(input, mode, new, size) {
  if (identical(new, seq_len(size))) return(input)
  input <- input_entries(input)
  input$index[, mode] <- new[input$index[, mode]]
  input$dim[mode] <- size
  dropped <- which(is.na(input$index[, mode]))
  if (length(dropped) > 0) hide_cells(input, dropped) else input
}

# For each level of a mode of the input, its row in the factor, or NA. A long table has no trace of
# a level at which nothing was read, so it need not have them all.
fitted_levels <- function(factor, input, mode, from_table) {
  labels <- input$dimnames[[mode]]
  if (from_table && any(labels %in% rownames(factor)) && !anyDuplicated(rownames(factor))) {
    return(match(labels, rownames(factor)))
  }
  positions <- match_items(
    rownames(factor), nrow(factor), labels, input$dim[mode], "newdata", slice_noun(mode)
  )
  match(seq_len(input$dim[mode]), positions %||% seq_len(nrow(factor)))
}
