#' Matrices on a cluster or on disk
#'
#' `distribute()` has each worker of a cluster read some shards of a matrix and keep them. The
#' result goes wherever a matrix goes in [nmf()], [snmf()], [plsi()] and
#' [predict()][predict.nonneg_matrix]. So does a `DelayedMatrix`, which stays on disk. The solvers
#' are those used in memory, and from the same start the fits agree within the tolerance.
#'
#' @section On a cluster:
#' A shard is a set of whole samples, and the matrix is the shards side by side, in their order. (If
#' they are data frames, or another class with samples in rows, it is the shards stacked.) All must
#' have the same features, with the same names.
#'
#' In an iteration each worker is sent the basis, and returns sums of that size. The scores travel
#' only while the start is made, at checkpoints and at the end. This process needs room for some
#' copies of them, but never sees the data.
#'
#' Each worker uses the `threads` of [fit_control()]. By default, the workers on one machine share
#' its cores. They free their shards when the cluster stops, or at its next `distribute()` once the
#' result has been removed.
#'
#' @section On disk:
#' A `DelayedMatrix`, such as an HDF5, 10x or h5ad file opened by the package HDF5Array, is read in
#' blocks of samples, once in each iteration, and about eight times more for the default start and
#' the end. Sparse blocks stay sparse. `DelayedArray::setAutoBlockSize()` limits their size, and a
#' fit needs memory for a few of them. A matrix within that limit is kept in memory. If `read`
#' returns a `DelayedMatrix`, its worker reads it in this way.
#'
#' @section Failures and limits:
#' A failed read, a dead worker or a timeout raises an error of class `nonneg_shard_error`, which
#' names the shard or block. Once an iteration has finished, the error also holds the latest basis
#' as `w` (as `h` if the samples are in rows), from which `init = list(w = error$w)` goes on. To
#' survive the loss of this process too, use the `checkpoint` of [fit_control()].
#'
#' After an error or an interrupt, a worker may still be busy. This package discards its late
#' answer, but the functions of parallel would take it for that of their own next call.
#'
#' `weights` and the solvers `"ogm"` and `"pg"` are refused, as is such data in any other function.
#' Missing values and the Lp losses work, but their sums are `(rank + 3) / 2` times the size of the
#' basis. Several `starts` run one after another.
#'
#' @param shards A vector or list with an element for each shard, such as the names of files.
#'   Without `read`: a list of matrices, or one matrix to be split evenly.
#' @param read A function that takes one element of `shards` and returns a matrix, in any form that
#'   [nmf()] takes. It runs on a worker, so it cannot see your global variables or attached
#'   packages.
#' @param cluster A cluster from [parallel::makeCluster()] or the like. Every worker needs this
#'   version of nonneg.
#' @param timeout A number of seconds: the longest wait for a worker to read one shard, or to make
#'   one pass over its shards. It applies to clusters that use sockets, so not to MPI.
#' @return An object of class `nonneg_distributed`, with [dim()] and [dimnames()]. It is valid while
#'   the cluster runs.
#' @seealso `vignette("large-data")`
#' @examples
#' cluster <- parallel::makeCluster(2)
#' x <- distribute(list(1:30, 31:61), function(columns) datasets::volcano[, columns], cluster)
#' x
#' nmf(x, 3)
#' parallel::stopCluster(cluster)
#' @export
distribute <- function(shards, read = NULL, cluster, timeout = 3600) {
  if (missing(shards)) abort("`shards` is required.")
  if (!is.null(read) && !is.function(read)) abort_argument("read", "a function", read)
  if (missing(cluster)) abort("`cluster` is required.")
  if (!inherits(cluster, "cluster") || length(cluster) == 0) {
    abort_argument("cluster", "made by `parallel::makeCluster()`", cluster)
  }
  if (check_number(timeout, "timeout", finite = FALSE) <= 0) {
    abort_argument("timeout", "above 0", timeout)
  }
  plan <- if (is.null(read) && length(dim(shards)) == 2) {
    matrix_plan(shards, length(cluster))
  } else {
    shard_plan(shards, read)
  }
  count <- length(plan$labels)
  shares <- parallel::splitIndices(count, min(count, length(cluster)))
  x <- list(
    cluster = cluster[seq_along(shares)], labels = lapply(shares, function(own) plan$labels[own]),
    id = new_tag(), owner = Sys.getpid(), timeout = timeout
  )
  x$life <- forget_when_removed(x$id)
  x <- c(x, join_shapes(read_shards(x, plan, shares)))
  structure(x, class = c("nonneg_distributed", "nonneg_split"))
}

#' @export
print.nonneg_distributed <- function(x, ...) {
  cat(sprintf(
    "A %s matrix, in %s of %s on %s\n", format_dim(x$dim),
    count_of(sum(lengths(x$labels)), "shard"), x$samples, count_of(length(x$cluster), "worker")
  ))
  invisible(x)
}

# A plan has the shards' `labels`, `get(number)` for what to send, and `read` for the worker.
shard_plan <- function(shards, read) {
  if (!(is.atomic(shards) || is.list(shards)) || length(shards) == 0 || !is.null(dim(shards))) {
    abort_argument("shards", "a vector or list with an element for each shard", shards)
  }
  if (is.null(read) && !is.list(shards)) abort("`read` is required, unless `shards` are matrices.")
  names <- names(shards) %||% if (is.character(shards)) shards else character(length(shards))
  labels <- paste0(
    "shard ", seq_along(shards), ifelse(nzchar(names), sprintf(" (%s)", quote_text(names)), "")
  )
  list(labels = labels, get = function(number) shards[[number]], read = read %||% identity)
}

# Parts of about equal work.
matrix_plan <- function(x, workers) {
  samples <- resolve_samples(NULL, x)
  mode <- sample_mode(samples)
  if (!is_delayed(x)) x <- as_numeric_matrix(x, "shards")
  work <- if (inherits(x, "dgCMatrix") && mode == 2) diff(x@p) + 1 else rep(1, dim(x)[mode])
  parts <- split(seq_along(work), ceiling(workers * (cumsum(work) - work / 2) / sum(work)))
  list(
    labels = paste("shard", seq_along(parts)), read = identity, samples = samples,
    get = function(number) take(x, mode, parts[[number]])
  )
}

# The shards' shapes. They are read in rounds, one by each worker, so a failure has one culprit.
read_shards <- function(x, plan, shares) {
  machines <- prepare_workers(x)
  neighbours <- as.vector(table(machines)[machines])
  shapes <- list()
  on.exit(dismiss_workers(x))
  for (round in seq_len(max(lengths(shares)))) {
    numbers <- vapply(shares, `[`, 0, round)
    orders <- Map(function(number, neighbours) {
      if (is.na(number)) return(NULL)
      list(shard = plan$get(number), label = plan$labels[number], neighbours = neighbours)
    }, numbers, neighbours)
    busy <- !is.na(numbers)
    x$labels[busy] <- plan$labels[numbers[busy]]
    shapes[numbers[busy]] <- ask_workers(x, "host_read", orders, plan$read, plan$samples)[busy]
    for (number in numbers[busy]) {
      check_same_features(shapes[c(1, number)], plan$labels[c(1, number)])
    }
  }
  shapes
}

host_read <- function(host, order, read, samples) {
  if (is.null(order)) return(NULL)
  host$neighbours <- order$neighbours
  host$samples <- samples
  reading(order$label, hold(host, read(order$shard), order$label, "read(shard)"))
}

# Loads the package on each worker, frees the shards of removed matrices, and names its machine.
prepare_workers <- function(x) {
  prepare <- function(libraries, removed) {
    namespace <- loadNamespace("nonneg", lib.loc = c(libraries, .libPaths()))
    process <- namespace$process
    process$hosts[removed] <- NULL
    namespace$send_at_once(utils::head(namespace$sockets_opened(), 1))
    list(version = getNamespaceVersion(namespace), machine = Sys.info()[["nodename"]])
  }
  environment(prepare) <- baseenv()
  greet_workers(x)
  send_at_once(node_sockets(x$cluster))
  libraries <- c(dirname(system.file(package = "nonneg")), .libPaths())
  found <- call_workers(x, prepare, rep(list(list(libraries, process$removed)), length(x$cluster)))
  for (worker in seq_along(found)) {
    version <- found[[worker]]$version
    if (version != getNamespaceVersion("nonneg")) {
      abort_worker(x, worker, sprintf("has another version of nonneg, %s.", version))
    }
  }
  vapply(found, `[[`, "", "machine")
}

# A finalizer may run in the middle of a call to the workers, so it only takes a note.
forget_when_removed <- function(id) {
  life <- list2env(list(id = id), parent = emptyenv())
  reg.finalizer(life, note_removal)
  life
}

note_removal <- function(life) process$removed <- c(process$removed, life$id)

check_same_features <- function(shapes, labels) {
  refuse <- function(template, ...) {
    abort(paste("The shards must match, but", template), ..., class = "nonneg_shard_error")
  }
  samples <- vapply(shapes, `[[`, "", "samples")
  if (samples[1] != samples[2]) {
    refuse("%s has samples in %s and %s in %s.", labels[2], samples[2], labels[1], samples[1])
  }
  mode <- 3 - sample_mode(samples[1])
  noun <- c("row", "column")[mode]
  counts <- vapply(shapes, function(shape) shape$dim[mode], 0)
  if (counts[1] != counts[2]) {
    refuse("%s has %s and %s has %s.", labels[2], count_of(counts[2], noun), labels[1], counts[1])
  }
  names <- lapply(shapes, function(shape) shape$dimnames[[mode]] %||% rep(NA, counts[1]))
  at <- which(names[[1]] != names[[2]] | is.na(names[[1]]) != is.na(names[[2]]))[1]
  if (!is.na(at)) {
    refuse(
      "%s %s is named %s in %s and %s in %s.", noun, format_count(at),
      quote_text(names[[2]][at]), labels[2], quote_text(names[[1]][at]), labels[1]
    )
  }
}

join_shapes <- function(shapes) {
  whole <- shapes[[1]]
  mode <- sample_mode(whole$samples)
  counts <- vapply(shapes, function(shape) shape$dim[mode], 0)
  whole$dim[mode] <- check_count(sum(counts), "the number of samples")
  names <- lapply(shapes, function(shape) shape$dimnames[[mode]])
  if (any(lengths(names) > 0)) {
    whole$dimnames <- whole$dimnames %||% list(NULL, NULL)
    whole$dimnames[[mode]] <- unlist(Map(`%||%`, names, lapply(counts, character)))
  }
  whole
}
