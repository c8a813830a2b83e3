# Matrices on disk and on a cluster. README.md gives the method.
#
#   Rscript inst/bench/large.R [memory] [workers] [traffic] [files]
#
# `memory` needs Linux, and 2.8 GB free in the temporary directory.
library(nonneg)

source("inst/bench/harness.R")

budget <- function(iterations, threads = 1) fit_control(0, iterations, threads = threads)
each_iteration <- function(fit) stats::median(diff(fit$trace$seconds))

# Counts from 20 topics, with one entry in each run of 40 rows.
counts_shard <- function(seed, columns, rows = 20000) {
  set.seed(seed)
  each <- rows %/% 40L
  row <- 40L * (seq_len(each) - 1L) + as.integer(40 * stats::runif(each * columns))
  own <- row %% 20L == rep(sample.int(20L, columns, replace = TRUE) - 1L, each = each)
  methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    i = as.integer(row), p = as.integer(each * (0:columns)), x = 1 + 9 * own,
    Dim = as.integer(c(rows, columns))
  )
}

# The result of use(x), for a matrix in 8 shards.
on_workers <- function(workers, columns, use) {
  cluster <- parallel::makePSOCKcluster(workers)
  on.exit(parallel::stopCluster(cluster))
  read <- counts_shard
  formals(read)$columns <- columns / 8
  use(distribute(1:8, read, cluster))
}

write_planted <- function(path, rows, columns, rank, width = 1000) {
  sink <- HDF5Array::HDF5RealizationSink(
    as.integer(c(rows, columns)),
    filepath = path, name = "x", chunkdim = c(rows, 100), level = 0
  )
  draw <- function(count) matrix(stats::rgamma(count * rank, 0.5), count)
  w <- draw(rows)
  noise <- matrix(stats::runif(rows * width, 0, 0.5), rows)
  grid <- DelayedArray::colAutoGrid(sink, ncol = width)
  for (number in seq_along(grid)) {
    DelayedArray::write_block(sink, grid[[number]], tcrossprod(w, draw(width)) + noise)
  }
  w
}

parts <- list()

parts$memory <- function(cap = 640 * 2^20, size = c(5000, 68000), rank = 5) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  paths <- file.path(folder, c("x.h5", "fit.R", "fit.rds"))
  set.seed(1)
  w <- write_planted(paths[1], size[1], size[2], rank)
  writeLines(deparse(bquote({
    x <- HDF5Array::HDF5Array(.(paths[1]), "x")
    fit <- nonneg::nmf(x, .(rank), control = nonneg::fit_control(0, 3, threads = 2))
    writeLines(grep("^Vm(Peak|HWM)", readLines("/proc/self/status"), value = TRUE))
    print(proc.time())
    saveRDS(fit, .(paths[3]))
  })), paths[2])
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  stopifnot(system(paste("ulimit -v", format(cap / 1024), "&&", rscript, shQuote(paths[2]))) == 0)
  fit <- readRDS(paths[3])
  data.frame(
    cap_gb = cap / 1e9, file_gb = file.size(paths[1]) / 1e9, error = fit$relative_error,
    least_similarity = min(match_components(fit, w)$similarity)
  )
}

# One worker and two take turns, three times. Every process has one thread.
parts$workers <- function(iterations = 30) {
  seconds <- function(x, loss) {
    run <- timed(nmf(x, 20, loss, control = budget(iterations)))
    c(call_s = run$seconds, iteration_s = each_iteration(run$value))
  }
  on_workers(1, 1e5, function(one) {
    on_workers(2, 1e5, function(two) {
      do.call(rbind, lapply(c("frobenius", "kl"), function(loss) {
        turns <- replicate(3, rbind(seconds(one, loss), seconds(two, loss)))
        data.frame(loss, workers = 1:2, apply(turns, 1:2, stats::median))
      }))
    })
  })
}

# For one iteration. Every message is counted as parallel serialises it.
parts$traffic <- function() {
  bytes <- 0
  count <- function(message) bytes <<- bytes + length(serialize(message, NULL))
  bytes_in <- function(fit) {
    where <- asNamespace("parallel")
    suppressMessages({
      trace("postNode", bquote(.(count)(value)), print = FALSE, where = where)
      trace("recvData", exit = bquote(.(count)(returnValue())), print = FALSE, where = where)
    })
    on.exit(suppressMessages(untrace(c("postNode", "recvData"), where = where)))
    bytes <<- 0
    force(fit)
    bytes
  }
  cpu <- function(fit) sum(system.time(fit)[c("user.self", "sys.self")])
  cases <- data.frame(workers = c(1, 2, 2, 2), columns = c(160, 160, 1600, 16000))
  do.call(rbind, Map(function(workers, columns) {
    on_workers(workers, columns, function(x) {
      do.call(rbind, lapply(c("frobenius", "kl"), function(loss) {
        fit <- function(iterations) nmf(x, 20, loss, init = "random", control = budget(iterations))
        data.frame(
          workers, columns, loss,
          bytes_a_worker = (bytes_in(fit(6)) - bytes_in(fit(2))) / 4 / workers,
          master_cpu_s = (cpu(fit(32)) - cpu(fit(2))) / 30
        )
      }))
    })
  }, cases$workers, cases$columns))
}

# An iteration on disk, beside the reading alone and an iteration in memory.
parts$files <- function() {
  set.seed(1)
  sparse <- counts_shard(1, 10000)
  dense <- simulate_matrix(c(2000, 10000), 20)$x
  inputs <- list(
    "sparse DelayedMatrix" = list(sparse, DelayedArray::DelayedArray(sparse)),
    "dense HDF5" = list(dense, HDF5Array::writeHDF5Array(dense, chunkdim = c(2000, 100), level = 0))
  )
  do.call(rbind, Map(function(input, format) {
    fit <- function(x) each_iteration(nmf(x, 20, init = "random", control = budget(4, 2)))
    read <- function(x) {
      DelayedArray::blockApply(x, dim, grid = DelayedArray::colAutoGrid(x), as.sparse = NA)
    }
    data.frame(
      format,
      on_disk_s = fit(input[[2]]), block_apply_s = timed(read(input[[2]]))$seconds,
      in_memory_s = fit(input[[1]])
    )
  }, inputs, names(inputs)))
}

asked <- commandArgs(trailingOnly = TRUE)
for (part in if (length(asked) > 0) match.arg(asked, names(parts), TRUE) else names(parts)) {
  cat("\n", part, "\n", sep = "")
  print(parts[[part]](), digits = 4, row.names = FALSE)
}
