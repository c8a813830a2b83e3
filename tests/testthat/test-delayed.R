local_block_size(8 * 30 * 25)
x <- counts_for_shards()
names(dimnames(x)) <- NULL
start <- some_start(x)

test_that("from one start, a dense or sparse HDF5 file gives the fit in memory", {
  for (on_disk in list(local_hdf5(x), local_hdf5(x, sparse = TRUE))) {
    expect_gt(length(delayed_blocks(on_disk, 2, "")), 2)
    for (model in list(nmf, function(...) snmf(..., ridge = 1e-3), plsi)) {
      fit <- model(on_disk, 3, init = start, control = iterations(2))
      reference <- model(x, 3, init = start, control = iterations(2))
      expect_same_fit(fit, reference, 1e-6)
    }
    expect_close(fit$log_likelihood, reference$log_likelihood, 1e-9)
    expect_equal(predict(fit, on_disk), predict(fit, x), tolerance = 1e-6)
  }
  expect_s4_class(delayed_blocks(on_disk, 2, "")[[1]]$read(), "dgCMatrix")
})

test_that("delayed operations, integers, gaps and samples in rows are read as they are meant", {
  gaps <- with_gaps(x)
  storage.mode(gaps) <- "integer"
  on_disk <- DelayedArray::t(local_hdf5(gaps))[-1, ] + 1L
  fit <- function(x) nmf(x, 3, "kl", samples = "rows", control = fit_control(tol = 1e-3))
  expect_same_fit(fit(on_disk), fit(t(gaps)[-1, ] + 1), 1e-2)
})

test_that("each block is read once an iteration, and none exceeds the block size", {
  sizes <- NULL
  watched <- watched_matrix(x, function(size) sizes <<- c(sizes, size))
  passes <- function(model, limit) {
    sizes <<- NULL
    model(watched, 3, control = iterations(limit))
    expect_lte(max(sizes), 30 * 25)
    sum(sizes) / length(x)
  }
  for (model in list(nmf, snmf, plsi)) {
    first <- passes(model, 1)
    expect_lte(first, 18)
    expect_identical(passes(model, 4) - first, 3)
  }
})

test_that("a matrix within the block size is kept, and sparse blocks hold more samples", {
  read <- 0
  nmf(watched_matrix(x[, 1:25], function(size) read <<- read + size), 3)
  expect_identical(read, 2 * 30 * 25) # the first read finds its scale
  thin <- Matrix::sparseMatrix(1 + 0:299 %% 30, 1:300, x = 1)
  expect_identical(block_width(DelayedArray::DelayedArray(thin), 2), 250L)
})

test_that("a failed read names its block, and holds a basis to go on from", {
  reads <- 0
  watched <- watched_matrix(x, function(size) if ((reads <<- reads + 1) == 38) stop("Gone."))
  error <- expect_error(
    nmf(watched, 3, init = start, control = iterations(50)), "columns 26 to 50 of `x`: Gone.",
    class = "nonneg_shard_error"
  )
  resumed <- nmf(watched, 3, init = list(w = error$w), control = iterations(1))
  expect_close(resumed$objective, nmf(x, 3)$objective, 0.05)

  on_disk <- local_hdf5(x)
  writeLines("No longer HDF5.", DelayedArray::path(on_disk))
  expect_error(nmf(on_disk, 3), "Could not read", class = "nonneg_shard_error")
})

test_that("what is not supported is refused without a read", {
  watched <- watched_matrix(x, function(size) stop("It was read."))
  refused <- function(call, message) expect_error(call, message, class = "nonneg_error")
  refused(nmf(watched, 3, weights = x), "`weights` cannot")
  refused(nmf(x, 3, weights = watched), "`weights` must be in memory")
  refused(nmf(watched, 3, solver = "pg"), "cannot be used")
  refused(semi_rank(watched), "must be in memory")
  refused(convex_nmf(watched, 3), "must be in memory")
  refused(perplexity(plsi(x, 3), watched), "must be in memory")
  refused(nmf(DelayedArray::DelayedArray(matrix("a", 2, 2)), 1), "must be numeric")
  refused(nmf(watched[, 0], 1), "at least one row and one column")
})

test_that("workers can stream their shards from files", {
  on_disk <- local_hdf5(x)
  spread <- distribute(on_disk, cluster = local_forks())
  fit <- function(x) nmf(x, 3, init = start, control = iterations(2))
  expect_same_fit(fit(spread), fit(x), 1e-6)
})
