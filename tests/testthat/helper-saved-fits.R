# What tools/save-fits.R saves. Each recipe gives the `fit`, its data `x`, and the arguments of a
# call of predict(), or NULL. Every model in the contract table has a recipe without being listed.
saved_fit_recipes <- function() {
  rows <- contract_table()
  names(rows) <- vapply(rows, `[[`, "", "model")
  from_row <- function(row) {
    function() {
      x <- contract_data(row)
      list(fit = contract_fit(row, x), x = x, predict = if (row$predicts) list(x[, 1:4]))
    }
  }
  c(lapply(rows[unique(names(rows))], from_row), list(
    nmf_with_options = function() {
      x <- as.data.frame(t(with_gaps(planted_counts())))
      known <- list(h = rbind(known = rep(1, ncol(x))))
      fit <- nmf(x, 3, loss = "l1", penalty = elastic_net(0.01, 0.01), fixed = known)
      list(fit = fit, x = x, predict = list(x[1:4, ]))
    },
    ntf_masked = function() saved_tensor_fit(smooth_penalty("hour", "holdout", cyclic = TRUE)),
    ntf_masked_constrained = function() saved_tensor_fit(tv_constraint(c(hour = 1)))
  ))
}

saved_tensor_fit <- function(smooth) {
  x <- hide(planted_tensor(), 0.3)
  list(fit = ntf_masked(x, 2, smooth = smooth), x = x, predict = list(x[, 1:3, ], mode = "day"))
}

saved_fit_results <- function(saved) {
  list(
    fitted = fitted(saved$fit),
    residuals = residuals(saved$fit, saved$x),
    predicted = if (!is.null(saved$predict)) do.call(predict, c(list(saved$fit), saved$predict))
  )
}
