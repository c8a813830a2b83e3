# Clusters and files for the tests of split data.

local_cluster <- function(make = parallel::makePSOCKcluster, .local_envir = parent.frame()) {
  cluster <- make(2)
  withr::defer(stop_workers(cluster), .local_envir)
  cluster
}

# These start at once, with everything loaded.
local_forks <- function(.local_envir = parent.frame()) {
  skip_on_os("windows")
  local_cluster(parallel::makeForkCluster, .local_envir)
}

# stopCluster() gives up at the first dead worker.
stop_workers <- function(cluster) {
  for (worker in seq_along(cluster)) {
    tryCatch(parallel::stopCluster(cluster[worker]), error = function(error) {
      if (is_same_connection(cluster[[worker]]$con)) close(cluster[[worker]]$con)
    })
  }
}

# The worker runs `mishap` when it gets its request of this number.
plan_mishap <- function(worker, request, mishap) {
  plan <- function(request, mishap) {
    tracer <- function() if ((request <<- request - 1) == 0) eval(mishap)
    trace("host_answer", as.call(list(tracer)), print = FALSE, where = asNamespace("nonneg"))
    NULL
  }
  parallel::clusterCall(worker, without_environment(plan), request, mishap)
}

local_block_size <- function(bytes, .local_envir = parent.frame()) {
  skip_if_not_installed("HDF5Array")
  usual <- DelayedArray::getAutoBlockSize()
  suppressMessages(DelayedArray::setAutoBlockSize(bytes))
  withr::defer(suppressMessages(DelayedArray::setAutoBlockSize(usual)), .local_envir)
}

local_hdf5 <- function(x, sparse = FALSE, .local_envir = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".h5", .local_envir = .local_envir)
  usual <- DelayedArray::getAutoBlockSize()
  suppressMessages(DelayedArray::setAutoBlockSize())
  on.exit(suppressMessages(DelayedArray::setAutoBlockSize(usual)))
  HDF5Array::writeHDF5Array(
    x, path, "x",
    chunkdim = c(nrow(x), 5), with.dimnames = TRUE, as.sparse = sparse
  )
}

# A DelayedMatrix that calls watch() with the size of each block that is read from it.
watched_matrix <- function(x, watch) {
  here <- environment()
  seed <- methods::setClass("WatchedSeed", slots = c(dim = "integer"), where = here)
  methods::setMethod(DelayedArray::extract_array, "WatchedSeed", where = here, function(x, index) {
    block <- DelayedArray::extract_array(values, index)
    if (length(block) > 0) watch(length(block))
    block
  })
  values <- unname(x)
  DelayedArray::DelayedArray(seed(dim = dim(x)))
}

counts_for_shards <- function() planted_counts(features = 30, samples = 70)

some_start <- function(x) withr::with_seed(2, planted_factors(nrow(x), ncol(x), 3))

iterations <- function(count, ...) fit_control(0, count, ...)

expect_same_fit <- function(fit, reference, tolerance = 1e-8) {
  expect_identical(lapply(fit[c("w", "h")], dimnames), lapply(reference[c("w", "h")], dimnames))
  expect_close(fit$w %*% fit$h, reference$w %*% reference$h, tolerance)
  expect_close(fit$objective, reference$objective, tolerance)
}
