# What the models of a special form share: convex, orthogonal, tri, symmetric and binary NMF. They
# are least squares on complete data, each with one solver of its own.

# `model` is as for fit_matrix(), and may have a further `check(data, name)` of `x`.
fit_formed <- function(model, arguments, given) {
  model$init <- model$init %||% kmeans_init(by = "direction")
  model <- c(model, formed = TRUE, complete = TRUE, arrange = arrange_formed)
  fit_matrix(model, c(arguments, loss = "frobenius", solver = "auto"), given)
}

# Each form finds the best scale for its start, so only the proportions within a factor are kept.
formed_start <- function(init, given, data, model) {
  if (model$name == "symmetric_nmf") given <- list(scores = given$scores %||% given$basis)
  if (model$name == "convex_nmf" && inherits(init, "nonneg_convex_nmf")) {
    samples <- data$modes[2]
    mixing <- as_factor_matrix(init$mixing, "w", "init$mixing")
    mixing <- align(mixing, 1, data$dimnames[[samples]], data$dim[samples], "init$mixing", "sample")
    if (ncol(mixing) != ncol(given$scores)) abort("`init` was altered: its `mixing` does not fit.")
    given$mixing <- check_factor_values(mixing, "init$mixing", any_sign = FALSE)
  }
  given <- lapply(given, function(factor) factor * reciprocal(max(abs(factor))))
  list(
    name = "given", basis = given$basis, scores = given$scores, mixing = given$mixing,
    smoothing = NULL, l1_scale = c(0, 0)
  )
}

run_formed <- function(job, threads, report) {
  order <- job$order
  order[c("row_rank", "rank")] <- rep_len(order$rank, 2)[job$data$modes]
  order[c("form", "mixing")] <- list(job$model$name, order$start$mixing)
  native(cpp_fit_formed(order, threads, report))
}

# Orders and names the components. Their scales are the model's own.
arrange_formed <- function(result, job) {
  tri <- isTRUE(job$model$two_ranks)
  sizes <- if (tri) {
    list(basis = column_lengths(t(result$core)), scores = column_lengths(result$core))
  } else {
    both <- column_lengths(result$basis) * column_lengths(result$scores)
    list(basis = both, scores = both)
  }
  orders <- lapply(sizes, order, decreasing = TRUE)
  roles <- c("basis", "scores")[job$data$modes]
  prefixes <- if (tri) c("row", "col") else c("comp", "comp")
  arrange <- function(mode, values = result[[roles[mode]]], keeps_unused = FALSE) {
    order <- orders[[roles[mode]]]
    used <- sizes[[roles[mode]]] > 0 | keeps_unused
    values <- cpp_arrange(values, order, as.double(used), FALSE)
    names <- list(paste0(prefixes[mode], seq_along(order)))
    dimnames(values) <- c(job$data$dimnames[mode] %||% list(NULL), names)
    values
  }
  # A convex basis vector is a mean of samples even if no sample uses it.
  convex <- job$model$name == "convex_nmf"
  result$w <- arrange(1, keeps_unused = convex)
  result$h <- t(arrange(2, keeps_unused = convex))
  result$mixing <- if (convex) arrange(job$data$modes[2], result$mixing, keeps_unused = TRUE)
  if (tri) {
    core <- result$core[orders$basis, orders$scores, drop = FALSE]
    result$s <- if (roles[1] == "basis") core else t(core)
    dimnames(result$s) <- list(colnames(result$w), rownames(result$h))
  }
  none <- numeric(length(orders$scores))
  c(result, list(
    squares = none + result$ridge, absolutes = none, order = orders$scores, l1_scale = c(0, 0)
  ))
}

# The models whose scores are a choice among components, which no least-squares solve gives.
discrete_models <- c("orthogonal_nmf", "tri_nmf", "binary_nmf")

discrete_scores <- function(data, basis, settings, threads) {
  if (!data$complete) {
    abort("`newdata` must be complete and unweighted for a fit of `%s()`.", settings$model)
  }
  if (settings$model != "binary_nmf") {
    lengths <- reciprocal(column_lengths(basis))
    scores <- native(cpp_formed_scores(data$handle, scale_columns(basis, lengths), FALSE, threads))
    return(scale_columns(scores, lengths))
  }
  check_binary(data, "newdata")
  # Bits often tie, so the search must meet the components in the order that the fit did.
  order <- settings$scoring$order
  basis <- basis[, order(order), drop = FALSE]
  native(cpp_formed_scores(data$handle, basis, TRUE, threads))[, order, drop = FALSE]
}
