# The ways to hold out part of the data. Each gives a trial for run_trials(), which judges a fit by
# its mean loss in a cell that it did not see. `jobs` are those of the whole data.

hold_out_cells <- function(jobs, recipe, fraction) {
  data <- jobs[[1]]$data
  loss <- jobs[[1]]$model$loss
  threads <- recipe$control$threads
  holdout <- draw_holdout(data, fraction, symmetric = recipe$name == "symmetric_nmf")
  training <- without_held(data, recipe$arguments$weights, holdout, threads)
  check_split(training$observed, data$observed)
  held_weight <- data$observed / data$weight_scale - training$observed / training$weight_scale
  formed <- isTRUE(jobs[[1]]$model$formed)
  judge <- function(fit) {
    factors <- predictive_factors(fit, data, loss)
    seen <- if (formed || needs_positive_fit(loss)) {
      total_loss(training, factors, loss, threads)
    } else {
      fit$loss_value / training$weight_scale
    }
    max(total_loss(data, factors, loss, threads) - seen, 0) / held_weight
  }
  list(
    jobs = if (formed) filled_jobs(jobs, recipe, training, holdout) else moved_to(jobs, training),
    judge = function(fits) vapply(fits, judge, 0), data = training
  )
}

check_split <- function(kept, all) {
  if (kept == 0 || kept == all) abort("`x` has too few observed values to hold some out.")
}

# With far fewer, a component can grow unseen inside a block of cells that is held out.
group_count <- 50L

whole_groups <- function(fraction) max(1, round(fraction * group_count))

# The `groups` of the rows and of the columns, and the `pairs` of them whose cells are held out.
# Every group is in as many pairs as any other, and the first is paired with itself.
draw_holdout <- function(data, fraction, symmetric = FALSE) {
  numbers <- seq_len(group_count)
  draw <- function(size) rep_len(numbers, size)[sample.int(size)]
  groups <- lapply(data$dim[data$modes], draw)[if (symmetric) c(1, 1) else data$modes]
  sums <- c(0, sample.int(group_count - 1, whole_groups(fraction) - 1))
  pairs <- outer(numbers - 1, numbers - 1, function(a, b) (a + b) %% group_count %in% sums)
  list(groups = groups, pairs = pairs)
}

# The opened data, less the cells held out. Unless it is small, C++ makes use of their pattern.
without_held <- function(data, weights, holdout, threads) {
  open <- function(x, weights) open_data(x, data$samples, weights, threads, compact = FALSE)
  form <- weigh(data$x, weights)
  x <- form$x
  if (is.list(x)) {
    cells <- cbind(holdout$groups[[1]][x$index[, 1]], holdout$groups[[2]][x$index[, 2]])
    kept <- !holdout$pairs[cells] & !is.na(x$value)
    x <- list(index = x$index[kept, , drop = FALSE], value = x$value[kept], dim = data$dim)
    return(open(as_entries_of(x), form$weights[kept]))
  }
  patterned <- if (is_sparse(x)) prod(data$dim) > 1e5 else data$complete && min(data$dim) > 100
  if (!patterned || !is.null(weights)) {
    return(open(replace(as.matrix(x), held_index(holdout), NA), weights))
  }
  training <- native(cpp_open_held_out(x, holdout, data$samples == "columns", threads))
  replace(data, names(training), training)
}

held_index <- function(holdout) {
  do.call(rbind, lapply(seq_len(group_count), function(group) {
    rows <- which(holdout$pairs[holdout$groups[[1]], group])
    columns <- which(holdout$groups[[2]] == group)
    cbind(rep(rows, length(columns)), rep(columns, each = length(rows)))
  }))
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
filled_jobs <- function(jobs, recipe, training, holdout) {
  data <- jobs[[1]]$data
  ranks <- vapply(jobs, function(job) job$order$rank[1], 0L)
  gaps <- data$observed - training$observed
  check_memory(24 * length(ranks) * gaps, "Filling the cells held out")
  arguments <- list(samples = data$samples, control = recipe$arguments$control)
  plain <- recipe_jobs(new_recipe(if (data$range[1] < 0) snmf else nmf, arguments), data$x, ranks)
  close_jobs(plain)
  index <- held_index(holdout)
  fits <- run_any_jobs(moved_to(plain, training), recipe$control, FALSE)
  Map(fits, ranks, f = function(fit, rank) {
    factors <- mode_factors(fit)
    values <- cells_at(factors, index)
    if (recipe$name == "symmetric_nmf") values <- (values + cells_at(rev(factors), index)) / 2
    if (recipe$name == "binary_nmf") values <- as.double(values > 0.5)
    recipe_jobs(recipe, with_cells(data$x, index, values), rank)[[1]]
  })
}

# Assigning to many cells of a sparse matrix is slow, but sums are quick.
with_cells <- function(x, index, values) {
  if (!is_sparse(x)) return(replace(x, index, values))
  cells <- function(values) entries_matrix(list(index = index, value = values, dim = dim(x)))
  Matrix::drop0(x - cells(x[index]) + cells(values))
}

# Each count is split at random. Under a Poisson model the two parts are independent.
hold_out_counts <- function(jobs, recipe, fraction) {
  data <- jobs[[1]]$data
  threads <- recipe$control$threads
  counts <- stored_values(data$x)
  held <- as.double(stats::rbinom(length(counts), counts, fraction))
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
      factors[[2]] <- factors[[2]] * fraction / (1 - fraction)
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

# Under KL and below, a fitted 0 makes one new count infinitely bad.
needs_positive_fit <- function(loss) loss$family == "beta" && loss$power <= 1

# The basis and the scores. If need be, each of their entries gains a tenth of the smallest count.
predictive_factors <- function(fit, data, loss) {
  factors <- unname(mode_factors(fit))[data$modes]
  if (!needs_positive_fit(loss) || data$nonzero == 0) return(factors)
  padded <- Map(factors, rev(factors), f = function(factor, other) {
    factor + rep(0.1 * data$least_positive * reciprocal(colSums(other)), each = nrow(factor))
  })
  kept_mass <- colSums(factors[[1]]) * reciprocal(colSums(padded[[1]]))
  list(scale_columns(padded[[1]], kept_mass), padded[[2]])
}

# Single cells, or all those that differ only in the mode `along`.
hold_out_tensor <- function(input, ranks, recipe, fraction, along) {
  entries <- input_entries(input)
  units <- if (is.null(along)) {
    seq_along(entries$value)
  } else {
    others <- entries$index[, -along, drop = FALSE]
    match_cells(others, others, 0)
  }
  distinct <- unique(units)
  drawn <- sample.int(length(distinct), ceiling(fraction * length(distinct)))
  held <- which(units %in% distinct[drawn])
  check_split(length(held), length(units))
  index <- entries$index[held, , drop = FALSE]
  positions <- if (is.null(input$index)) which(observed_cells(input))[held] else held
  weights <- entries$weights[held] %||% rep(1, length(held))
  values <- entries$value[held]
  judge <- function(fit) {
    stats::weighted.mean((values - cells_at(mode_factors(fit), index))^2, weights)
  }
  list(
    jobs = tensor_jobs(recipe, hide_cells(input, positions), ranks),
    judge = function(fits) vapply(fits, judge, 0)
  )
}
