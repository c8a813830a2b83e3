# Split data is a matrix whose samples lie with one or more hosts (R/host.R): this process for a
# DelayedMatrix, or the workers of distribute(). It is a list of class `nonneg_split`, with its
# `dim`, `dimnames` and `samples`, and either a `host` or a `cluster`.

is_split <- function(x) inherits(x, "nonneg_split")

is_delayed <- function(x) isS4(x) && methods::is(x, "DelayedMatrix")

#' @export
dim.nonneg_split <- function(x) x$dim

#' @export
dimnames.nonneg_split <- function(x) x$dimnames

sample_mode <- function(samples) if (samples == "columns") 2 else 1

# As as_data(), for the callers that also take split data.
as_any_data <- function(x, samples, name = "x") {
  if (is_delayed(x)) {
    host <- new_host(samples)
    shape <- hold(host, x, sprintf("`%s`", name), name)
    return(structure(c(shape, host = host), class = "nonneg_split"))
  }
  if (!is_split(x)) return(as_data(x, name))
  if (x$samples != samples) {
    abort("`%s` was distributed by its %s, so its samples cannot be %s.", name, x$samples, samples)
  }
  x
}

# The list of task(host, each[[i]], ...) over the hosts. `each` is recycled.
on_hosts <- function(x, task, each, ...) {
  if (is.null(x$cluster)) return(list(get(task)(x$host, each[[1]], ...)))
  ask_workers(x, task, each, ...)
}

# The list of f(block, ...) over all the blocks of samples, for the name of one of our functions.
map_split <- function(x, f, ...) {
  greet_workers(x)
  values <- NULL
  on.exit(if (is.null(values)) close_split(x))
  values <- on_hosts(x, "host_map", list(f), ...)
  do.call(c, values)
}

check_split_options <- function(arguments) {
  if (!is.null(arguments$weights)) {
    abort("`weights` cannot be used with data on disk or on a cluster.")
  }
  if (isTRUE(arguments$solver$name %in% c("ogm", "pg"))) {
    abort(
      "`solver = \"%s\"` cannot be used with data on disk or on a cluster.", arguments$solver$name
    )
  }
}

abort_split <- function(name) {
  abort(
    paste(
      "`%s` must be in memory here. Data on disk or on a cluster can only be fitted by `nmf()`,",
      "`snmf()` or `plsi()`, or be the `newdata` of `predict()`."
    ),
    name
  )
}

# As open_data(), for the checked arguments of a fit.
open_split <- function(x, arguments) {
  check_split_options(arguments)
  greet_workers(x)
  found <- NULL
  on.exit(if (is.null(found)) close_split(x))
  on_hosts(x, "host_open", list(arguments$control$asked_threads))
  found <- native(cpp_open_hosted(function(requests) {
    tryCatch(on_hosts(x, "host_answer", requests), nonneg_shard_error = function(error) {
      stop(with_latest_basis(error, found$handle, x))
    })
  }))
  with_shape(found, x, x$samples, stored = 0)
}

close_split <- function(x) if (is.null(x$cluster)) host_close(x$host) else dismiss_workers(x)

with_latest_basis <- function(error, handle, x) {
  basis <- if (!is.null(handle)) cpp_latest_basis(handle)
  if (length(basis) == 0) return(error)
  basis <- unit_columns(basis)
  rownames(basis) <- x$dimnames[[3 - sample_mode(x$samples)]]
  field <- if (x$samples == "columns") "w" else "h"
  error[[field]] <- if (field == "w") basis else t(basis)
  error$message <- sprintf(
    "%s\nThis error holds the latest basis. Go on from it with `init = list(%s = error$%s)`.",
    error$message, field, field
  )
  error
}
