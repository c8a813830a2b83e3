# The ways to hold out part of the data. Each gives a trial for run_trials(), which judges a fit by
# its mean loss in a cell that it did not see. `jobs` are those of the whole data.

hold_out_cells <- function(jobs, recipe, holdout) {
  data <- jobs[[1]]$data
  loss <- jobs[[1]]$model$loss
  threads <- recipe$control$threads
  groups <- holdout_groups(data, holdout, symmetric = recipe$name == "symmetric_nmf")
  training <- without_held(data, recipe$arguments$weights, groups, threads)
  check_split(training$observed, data$observed)
  held_weight <- data$observed / data$weight_scale - training$observed / training$weight_scale
  judge <- function(fit) {
    factors <- predictive_factors(fit, data, loss)
    sums <- vapply(list(data, training), total_loss, 0, factors, loss, threads)
    max(sums[1] - sums[2], 0) / held_weight
  }
  formed <- isTRUE(jobs[[1]]$model$formed)
  list(
    jobs = if (formed) filled_jobs(jobs, recipe, training, groups) else moved_to(jobs, training),
    judge = function(fits) vapply(fits, judge, 0), data = training
  )
}

check_split <- function(kept, all) {
  if (kept == 0 || kept == all) abort("`x` has too few observed values to hold some out.")
}

# For the rows and for the columns. A cell is held out if its row and its column share a group.
holdout_groups <- function(data, holdout, symmetric) {
  count <- as.integer(round(1 / holdout))
  draw <- function(size) rep_len(seq_len(count), size)[sample.int(size)]
  groups <- lapply(data$dim[data$modes], draw)[if (symmetric) c(1, 1) else data$modes]
  structure(groups, count = count)
}

# The opened data, less the cells held out.
without_held <- function(data, weights, groups, threads) {
  form <- weigh(data$x, weights)
  if (is.list(form$x)) {
    index <- form$x$index
    kept <- groups[[1]][index[, 1]] != groups[[2]][index[, 2]] & !is.na(form$x$value)
    x <- list(index = index[kept, , drop = FALSE], value = form$x$value[kept], dim = data$dim)
    return(open_data(as_entries_of(x), data$samples, form$weights[kept], threads))
  }
  if (!is.null(weights) || !(data$complete || is_sparse(form$x))) {
    x <- set_held(form$x, groups, NA)
    return(open_data(x, data$samples, weights, threads, compact = FALSE))
  }
  training <- open_data(set_held(form$x, groups, 0), data$samples, NULL, threads, compact = FALSE)
  from_zero <- lapply(groups[data$modes], `-`, 1L)
  training$observed <- native(
    cpp_hold_out(training$handle, attr(groups, "count"), from_zero[[1]], from_zero[[2]])
  )
  training
}

# In a sparse matrix, only the stored cells are set.
set_held <- function(x, groups, value) {
  if (is_sparse(x)) {
    x@x[groups[[1]][x@i + 1L] == rep.int(groups[[2]], diff(x@p))] <- value
    return(Matrix::drop0(x))
  }
  for (group in seq_len(attr(groups, "count"))) {
    x[groups[[1]] == group, groups[[2]] == group] <- value
  }
  x
}

# The same jobs on other data, each with a new seed.
moved_to <- function(jobs, data) {
  lapply(jobs, function(job) {
    job$data <- data
    job$model$extend <- NULL
    job$order[c("data", "seed")] <- list(data$handle, draw_seed())
    job
  })
}

# For the models that need complete data, a plain fit of the same rank first fills the gaps.
filled_jobs <- function(jobs, recipe, training, groups) {
  data <- jobs[[1]]$data
  ranks <- vapply(jobs, function(job) job$order$rank[1], 0L)
  arguments <- list(samples = data$samples, control = recipe$arguments$control)
  plain <- recipe_jobs(new_recipe(if (data$range[1] < 0) snmf else nmf, arguments), data$x, ranks)
  close_jobs(plain)
  check_memory(
    length(ranks) * 24 * prod(data$dim) / attr(groups, "count"), "Filling the cells held out"
  )
  members <- lapply(groups, function(group) split(seq_along(group), group))
  index <- do.call(rbind, lapply(intersect(names(members[[1]]), names(members[[2]])), function(g) {
    as.matrix(expand.grid(members[[1]][[g]], members[[2]][[g]]))
  }))
  fits <- run_any_jobs(moved_to(plain, training), recipe$control, FALSE)
  Map(fits, ranks, f = function(fit, rank) {
    factors <- mode_factors(fit)
    values <- cells_at(factors, index)
    if (recipe$name == "symmetric_nmf") values <- (values + cells_at(rev(factors), index)) / 2
    if (recipe$name == "binary_nmf") values <- as.double(values > 0.5)
    x <- training$x
    x[index] <- values
    recipe_jobs(with_arguments(recipe, samples = data$samples), x, rank)[[1]]
  })
}

# Each count is split at random. Under a Poisson model the two parts are independent.
hold_out_counts <- function(jobs, recipe, holdout) {
  data <- jobs[[1]]$data
  threads <- recipe$control$threads
  counts <- stored_values(data$x)
  held <- as.double(stats::rbinom(length(counts), counts, holdout))
  check_split(sum(held), sum(counts))
  open <- function(values) {
    x <- data$x
    if (is_sparse(x)) x@x <- values else x[] <- values
    open_data(if (is_sparse(x)) Matrix::drop0(x) else x, data$samples, NULL, threads)
  }
  training <- open(counts - held)
  judge <- function(fits) {
    test <- open(held)
    on.exit(close_data(test))
    vapply(fits, FUN.VALUE = 0, function(fit) {
      factors <- predictive_factors(fit, data, fit$settings$loss)
      factors[[2]] <- factors[[2]] * holdout / (1 - holdout)
      total_loss(test, factors, fit$settings$loss, threads) / data$observed
    })
  }
  list(jobs = moved_to(jobs, training), judge = judge)
}

# Whether `data` is whole counts under KL, and so can be thinned.
is_thinnable <- function(data, loss) {
  if (!is_kl(loss) || !data$complete || is_entries(data$x) || data$weight_scale != 1) return(FALSE)
  values <- stored_values(data$x)
  data$range[2] <= .Machine$integer.max && all(values == floor(values))
}

# The basis and the scores. Under KL and below, a fitted 0 would make one new count infinitely bad,
# so each entry of each factor gains a tenth of the smallest count.
predictive_factors <- function(fit, data, loss) {
  factors <- unname(mode_factors(fit))[data$modes]
  if (loss$family != "beta" || loss$power > 1 || data$nonzero == 0) return(factors)
  gains <- lapply(factors[2:1], function(other) 0.1 * data$least_positive * reciprocal(colSums(other)))
  padded <- Map(function(factor, gain) factor + rep(gain, each = nrow(factor)), factors, gains)
  kept_mass <- colSums(factors[[1]]) * reciprocal(colSums(padded[[1]]))
  list(scale_columns(padded[[1]], kept_mass), padded[[2]])
}

# With the weights as they were given.
total_loss <- function(data, factors, loss, threads) {
  native(cpp_loss(data$handle, factors[[1]], factors[[2]], loss, threads)) / data$weight_scale
}

# Single cells, or all those that differ only in the mode `along`.
hold_out_tensor <- function(input, ranks, recipe, holdout, along) {
  entries <- input_entries(input)
  units <- if (is.null(along)) {
    seq_along(entries$value)
  } else {
    others <- entries$index[, -along, drop = FALSE]
    match_cells(others, others, 0)
  }
  distinct <- unique(units)
  held <- which(units %in% distinct[sample.int(length(distinct), ceiling(holdout * length(distinct)))])
  check_split(length(held), length(units))
  index <- entries$index[held, , drop = FALSE]
  positions <- if (is.null(input$index)) which(observed_cells(input))[held] else held
  weights <- entries$weights[held] %||% rep(1, length(held))
  values <- entries$value[held]
  judge <- function(fit) stats::weighted.mean((values - cells_at(mode_factors(fit), index))^2, weights)
  list(
    jobs = tensor_jobs(recipe, hide_cells(input, positions), ranks),
    judge = function(fits) vapply(fits, judge, 0)
  )
}
