# Starts and known components, from the user's w and h to the engine's basis and scores, which both
# have a column for each component.

resolve_start <- function(init, rank, data, model, known) {
  start <- named_start(init, rank, data, model, known)
  # The data cannot suggest more components than it has samples, and need not suggest known ones.
  unaided <- max(rank) > min(data$dim) || identical(ncol(known), rank)
  if (unaided && start$name != "given") new_init("random") else start
}

named_start <- function(init, rank, data, model, known) {
  if (inherits(init, "nonneg_init")) return(init)
  if (is.list(init) && !is.data.frame(init)) return(given_start(init, rank, data, model, known))
  if (!is.character(init)) {
    abort_argument("init", "a start's name, a list of `w` and `h`, or an earlier fit", init)
  }
  choices <- c("auto", "random", "nndsvd", "kmeans", "ica", "genetic")
  switch(check_choice(init, "init", c(choices, if (model$name == "snmf") "svd")),
    auto = model$init %||%
      if (model$signed_basis) kmeans_init(offset = 0.1) else new_init("nndsvd"),
    kmeans = kmeans_init(),
    genetic = genetic_init(),
    new_init(init)
  )
}

given_start <- function(init, rank, data, model, known) {
  earlier <- if (inherits(init, "nonneg_matrix")) check_fit(init)$settings
  factors <- if (is.null(earlier)) check_factor_list(init, "init") else init[c("w", "h")]
  given <- engine_factors(factors, "init", data, model, rank)
  if (isTRUE(model$formed)) return(formed_start(init, given, data, model))
  if (!is.null(given$basis)) {
    lengths <- column_lengths(given$basis)
    given$basis <- scale_columns(given$basis, reciprocal(lengths))
    if (!is.null(given$scores)) given$scores <- scale_columns(given$scores, lengths)
    if (!is.null(known)) given$basis[, seq_len(ncol(known))] <- known
  } else {
    given$scores <- unit_columns(given$scores)
  }
  same_loss <- identical(earlier$loss, model$loss)
  list(
    name = "given", basis = given$basis, scores = given$scores,
    smoothing = if (same_loss) earlier$smoothing,
    l1_scale = if (same_loss) earlier$l1_scale / earlier$units else c(0, 0)
  )
}

# The known basis vectors as given, or NULL.
resolve_fixed <- function(fixed, rank, data, model) {
  if (is.null(fixed)) return(NULL)
  basis <- c("w", "h")[data$modes[1]]
  if (length(check_factor_list(fixed, "fixed")) > 1) {
    abort("`fixed` must hold only the basis, which is `%s` here.", basis)
  }
  # With samples in rows the basis is `h`; known vectors that come as columns of `w` are clear too.
  values <- as_factor_matrix(fixed[[1]], names(fixed), paste0("fixed$", names(fixed)))
  if (names(fixed) == "h" && basis == "w") {
    abort("`fixed` must hold the basis, which is `w` when the samples are in columns.")
  }
  name <- paste0("fixed$", names(fixed))
  known <- align(values, 1, data$feature_names, data$features, name, "feature")
  check_factor_values(known, name, model$signed_basis)
  if (ncol(known) > rank) {
    abort("`rank` must count the %s, but it is %s.", count_of(ncol(known), "fixed component"), rank)
  }
  if (any(column_lengths(known) == 0)) abort("`%s` must not have a component of zeros.", name)
  known
}

check_factor_list <- function(factors, name) {
  if (is.list(factors) && !is.object(factors)) factors <- factors[!vapply(factors, is.null, NA)]
  valid <- is.list(factors) && !is.object(factors) && length(factors) > 0 &&
    length(intersect(names(factors), c("w", "h"))) == length(factors)
  if (!valid) abort_argument(name, "a list with `w`, `h` or both", factors)
  factors
}

# With a column for each component. A vector is one component.
as_factor_matrix <- function(values, which, name) {
  if (is.numeric(values) && is.null(dim(values))) return(as_numeric_matrix(as.matrix(values), name))
  values <- as.matrix(as_numeric_matrix(values, name))
  if (which == "h") t(values) else values
}

engine_factors <- function(factors, argument, data, model, rank) {
  result <- list()
  for (which in names(factors)) {
    name <- paste0(argument, "$", which)
    mode <- match(which, c("w", "h"))
    role <- c("basis", "scores")[data$modes[mode]]
    values <- align(
      as_factor_matrix(factors[[which]], which, name), 1,
      data$dimnames[[mode]], data$dim[mode], name, c("row", "column")[mode]
    )
    wanted <- rep_len(rank, 2)[mode]
    if (ncol(values) != wanted) {
      abort("`%s` must have %s, not %s.", name, count_of(wanted, "component"), ncol(values))
    }
    result[[role]] <- check_factor_values(values, name, role == "basis" && model$signed_basis)
  }
  result
}

check_factor_values <- function(values, name, any_sign) {
  if (!all(is.finite(values))) {
    abort("`%s` must be finite, but it holds %s.", name, values[!is.finite(values)][1])
  }
  if (!any_sign && min(values) < 0) {
    abort("`%s` must be non-negative, but its lowest entry is %s.", name, format(min(values)))
  }
  values
}
