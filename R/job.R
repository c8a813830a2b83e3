# The way from a fitting function's arguments to its fit. A job is one checked call on opened data.
# Many jobs can run as one batch.

# `model` has its `name`, and says whether the basis is signed. It may demand `complete` data, and
# `extend(fit, data)` its fit with fields of its own, from what its `survey(data)` found beforehand.
# `arguments` are all those of the fitting function, and `given` names those that its caller wrote.
fit_matrix <- function(model, arguments, given) {
  check_given(c("x", "rank"), given)
  arguments <- inherit_settings(arguments, model, given)
  x <- arguments$x
  arguments$samples <- resolve_samples(arguments$samples, x)
  arguments$control <- resolve_control(arguments$control, checkpoints = !isTRUE(model$formed))
  model$loss <- resolve_loss(arguments$loss, model$signed_basis)
  arguments$solver <- resolve_solver(arguments$solver, model$loss, model$signed_basis)
  x <- if (isTRUE(model$formed)) as_data(x) else as_any_data(x, arguments$samples)
  data <- if (is_split(x)) {
    open_split(x, arguments)
  } else {
    open_data(
      x, arguments$samples, arguments$weights, arguments$control$threads,
      compact = arguments$solver$name != "ogm"
    )
  }
  on.exit(close_data(data))

  if (inherits(arguments$rank, "nonneg_deferred")) {
    jobs <- lapply(arguments$rank, new_job, model = model, data = data, arguments = arguments)
    on.exit() # whoever runs the jobs closes the data
    return(jobs)
  }
  job <- new_job(model, data, arguments$rank, arguments)
  warn_if_negative(data, model)
  fit <- run_jobs(list(job), arguments$control)[[1]]
  if (!is.null(arguments$control$checkpoint)) write_checkpoint(fit, arguments$control$checkpoint)
  warn_if_unidentified(fit)
  warn_if_unconverged(fit, arguments$control)
  fit
}

# Given this as its `rank`, a fitting function returns a job for each rank, to run with others.
deferred <- function(ranks) structure(as.list(ranks), class = "nonneg_deferred")

# To go on from an earlier fit is to go on with its problem, except where the call says otherwise.
inherit_settings <- function(arguments, model, given) {
  if (!inherits(arguments$init, paste0("nonneg_", model$name))) return(arguments)
  fit <- check_fit(arguments$init)
  earlier <- fit$settings[c("loss", "solver", "samples", "ridge", "penalty")]
  if (fit$settings$fixed > 0) {
    earlier$fixed <- list(w = basis_of(fit)[, seq_len(fit$settings$fixed), drop = FALSE])
  }
  if ("loss" %in% given) earlier$solver <- NULL
  inherited <- setdiff(names(earlier), given)
  arguments[inherited] <- earlier[inherited]
  arguments
}

new_job <- function(model, data, rank, arguments) {
  rank <- resolve_rank(rank, model)
  fixed <- resolve_fixed(arguments$fixed, rank, data, model)
  check_rank(max(rank), data, ncol(fixed) %||% 0)
  check_domain(data, model$loss, "x")
  if (isTRUE(model$complete)) check_complete(data, model)
  if (!is.null(model$check)) model$check(data, "x")
  check_memory(job_bytes(data, max(rank), model$loss), "This fit")
  known <- if (!is.null(fixed)) unit_columns(fixed)
  check_covered(known, rank, data, model$loss)
  swarm <- resolve_search(arguments$search)
  order <- c(penalty_strengths(arguments$penalty), list(
    data = data$handle, rank = rank, signed_basis = model$signed_basis,
    loss = model$loss, solver = arguments$solver, control = arguments$control, known = known,
    start = resolve_start(arguments$init, rank, data, model, known),
    starts = resolve_starts(arguments$starts, swarm), swarm = swarm,
    ridge = if (!is.null(arguments$ridge)) check_number(arguments$ridge, "ridge", 0, 1e6),
    seed = draw_seed()
  ))
  if (!is.null(model$survey)) data$survey <- model$survey(data)
  list(model = model, data = data, order = order, fixed = fixed, penalty = arguments$penalty)
}

resolve_rank <- function(rank, model) {
  count <- if (isTRUE(model$two_ranks)) 2 else 1
  rank <- if (length(rank) == 2 && count == 2) as.list(unname(rank)) else rep(list(rank), count)
  vapply(rank, check_count, 0L, "rank")
}

# A few samples may be refitted on many known components.
check_rank <- function(rank, data, known) {
  most <- min(data$features, data$dim[data$modes[2]] + known)
  if (rank <= most) return(invisible())
  reason <- if (known == 0) {
    "the smaller dimension of `x`"
  } else if (most == data$features) {
    "the number of features"
  } else {
    "the number of samples and `fixed` components"
  }
  abort("`rank` must be at most %s, %s, not %s.", format_count(most), reason, format_count(rank))
}

run_jobs <- function(jobs, control, label = "Fitting") {
  orders <- lapply(jobs, function(job) c(job$order, list(save = checkpoint_saver(job))))
  results <- with_progress(control, label, function(report) {
    if (isTRUE(jobs[[1]]$model$formed)) return(lapply(jobs, run_formed, control$threads, report))
    native(cpp_fit(orders, control$threads, report))
  })
  Map(new_matrix_fit, results, jobs)
}

# A copy of the data, some of each factor, and the rank x rank matrices of a few blocks.
job_bytes <- function(data, rank, loss) {
  shared_gram <- data$complete && loss$family == "squares"
  per_pair <- if (shared_gram) 400 else 2000
  12 * data$stored + 48 * sum(as.double(data$dim)) * rank + per_pair * rank^2
}

check_complete <- function(data, model) {
  gaps <- prod(data$dim) - data$observed
  if (gaps > 0) {
    abort(
      "`x` must be complete for `%s()`, but it has %s. `nmf()` and `snmf()` take those.",
      model$name, count_of(gaps, "missing value")
    )
  }
}

check_covered <- function(known, rank, data, loss) {
  if (is.null(known) || ncol(known) < rank || loss$family != "beta" || loss$power > 1) return()
  uncovered <- setdiff(which(rowSums(known) == 0), data$zero_features)
  if (length(uncovered) > 0) {
    abort(
      paste(
        "Every `fixed` component is 0 at %s where `x` is not (%s), so the %s loss is infinite.",
        "Drop those features, or raise `rank` to fit a new component."
      ),
      count_of(length(uncovered), "feature"),
      list_text(data$feature_names[uncovered] %||% uncovered), quote_text(loss$name)
    )
  }
}

warn_if_negative <- function(data, model) {
  if (model$signed_basis || data$negative_share <= 0.05) return(invisible())
  warn(
    paste(
      "Negative entries hold %.0f%% of the sum of squares of `x`, and `%s()` cannot fit them.",
      "`snmf()` takes data of any sign."
    ),
    100 * data$negative_share, model$name,
    class = "nonneg_negative"
  )
}
