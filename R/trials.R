# Many fits of one model, as select_rank() and stability() make them.

fitting_functions <- c(
  "nmf", "snmf", "plsi", "ntf_masked", "convex_nmf", "orthogonal_nmf", "tri_nmf", "symmetric_nmf",
  "binary_nmf"
)

# A fitting function with its name, and the arguments that the user gave for it.
new_recipe <- function(model, arguments) {
  name <- Find(function(name) identical(model, get0(name, topenv())), fitting_functions)
  if (is.null(name)) {
    abort_argument("model", "a fitting function of this package, such as `nonneg::nmf`", model)
  }
  given <- names(arguments) %||% character(length(arguments))
  if (!are_distinct_names(given)) abort("The arguments for `model` must be named, each once.")
  unknown <- setdiff(given, setdiff(names(formals(model)), c("x", "rank")))
  if (length(unknown) > 0) {
    abort("There is no argument %s to pass to `%s()`.", list_text(unknown, last = "or"), name)
  }
  list(
    name = name, model = model, arguments = arguments, tensor = name == "ntf_masked",
    control = resolve_control(arguments$control)
  )
}

default_model <- function(x) if (length(dim(x)) > 2) ntf_masked else nmf

with_arguments <- function(recipe, ...) {
  recipe$arguments[...names()] <- list(...)
  recipe
}

with_control <- function(recipe, ...) {
  control <- recipe$arguments$control %||% fit_control()
  control[...names()] <- list(...)
  with_arguments(recipe, control = control)
}

follow_recipe <- function(recipe, x, rank) {
  do.call(function(...) recipe$model(x = x, rank = rank, ...), recipe$arguments, quote = TRUE)
}

# A job for each rank. Those of a matrix model share their opened data, which the caller must close.
recipe_jobs <- function(recipe, x, ranks) {
  if (!recipe$tensor) return(follow_recipe(recipe, x, deferred(ranks)))
  lapply(ranks, function(rank) list(recipe = recipe, x = x, rank = rank))
}

close_jobs <- function(jobs) {
  for (job in jobs) if (!is.null(job$data)) close_data(job$data)
}

# prepare(i) gives a trial: its `jobs`, `judge(fits)`, whose values are returned, and maybe further
# `data` to close. A batch has as many trials as there is room for, at `stored` values each.
run_trials <- function(count, stored, prepare, control, label) {
  batches <- split(seq_len(count), (seq_len(count) - 1) %/% max(1, 2e7 %/% stored))
  converged <- logical()
  values <- with_progress(control, label, function(report) {
    lapply(seq_along(batches), function(batch) {
      trials <- lapply(batches[[batch]], prepare)
      owners <- rep(seq_along(trials), vapply(trials, function(trial) length(trial$jobs), 0L))
      jobs <- do.call(c, lapply(trials, `[[`, "jobs"))
      on.exit(close_jobs(c(jobs, trials)))
      fits <- run_any_jobs(jobs, control, part_of(report, batch, length(batches)))
      converged <<- c(converged, vapply(fits, `[[`, NA, "converged"))
      Map(function(trial, fits) trial$judge(fits), trials, split(fits, owners))
    })
  })
  if (!all(converged) && control$tol > 0) {
    warn(
      "%s of the %s reached `max_iter` or `max_time` before converging.",
      format_count(sum(!converged)), count_of(length(converged), "fit"),
      class = "nonneg_unconverged"
    )
  }
  do.call(c, values)
}

# The `progress` of one of so many equal parts of the work.
part_of <- function(report, part, count) {
  if (is.function(report)) function(done) report((part - 1 + done) / count) else FALSE
}

run_any_jobs <- function(jobs, control, progress) {
  control$progress <- progress
  if (is.null(jobs[[1]]$recipe)) return(run_jobs(jobs, control))
  lapply(seq_along(jobs), function(i) {
    recipe <- with_control(jobs[[i]]$recipe, progress = part_of(progress, i, length(jobs)))
    suppressWarnings(follow_recipe(recipe, jobs[[i]]$x, jobs[[i]]$rank), "nonneg_warning")
  })
}

# A tensor_input() as the data and the arguments of a fit.
tensor_jobs <- function(recipe, input, ranks) {
  recipe <- with_arguments(recipe, mask = NULL, weights = input$weights)
  recipe_jobs(recipe, if (is.null(input$index)) input$value else as_entries_of(input), ranks)
}

recipe_tensor <- function(recipe, x) {
  tensor_input(x, recipe$arguments$mask, recipe$arguments$weights)
}
