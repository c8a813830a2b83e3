# Time to equal quality. README.md gives the method; matrix.R has the workloads.

threads <- 2
marks <- c(0.01, 0.001)

real_data <- function(name) readRDS(file.path(Sys.getenv("NONNEG_DATA"), paste0(name, ".rds")))

timed <- function(expression) {
  start <- Sys.time()
  value <- expression
  list(value = value, seconds = as.numeric(Sys.time() - start, units = "secs"))
}

# Outside every solver, in double precision: the relative error, or else the loss itself.
quality <- function(x, w, h, loss) {
  if (isS4(x) && loss == "frobenius") {
    squares <- sum(x@x^2)
    fitted <- sum(crossprod(w) * tcrossprod(h)) - 2 * sum(as.matrix(Matrix::crossprod(w, x)) * h)
    return(sqrt(1 + fitted / squares))
  }
  if (isS4(x)) {
    columns <- rep(seq_len(ncol(x)), diff(x@p))
    y <- 0
    for (r in seq_len(ncol(w))) y <- y + w[, r][x@i + 1L] * h[r, ][columns]
    return(sum(x@x * log(x@x / y) - x@x) + sum(colSums(w) * rowSums(h)))
  }
  y <- w %*% h
  switch(loss,
    frobenius = sqrt(sum((x - y)^2, na.rm = TRUE) / sum(x^2, na.rm = TRUE)),
    kl = sum((x * log(x / y))[x > 0]) - sum(x) + sum(y),
    is = sum(x / y - log(x / y) - 1),
    l1 = sum(abs(x - y))
  )
}

# fit(work, iterations, seed) gives `w` and `h`, and its own `seconds` if it has timed itself.
# `iterations = NULL` is the default call. A short call takes the median of three, on either side.
rung <- function(fit, work, iterations, seed) {
  once <- function() {
    run <- timed(fit(work, iterations, seed))
    c(run$value, run["seconds"])
  }
  result <- once()
  seconds <- result$seconds
  if (seconds < 0.2) seconds <- stats::median(c(seconds, once()$seconds, once()$seconds))
  c(seconds = seconds, reached = quality(work$x, unname(result$w), unname(result$h), work$loss))
}

# Whole calls with ever more iterations, until one reaches `goal` or the next would exceed `cap`
# seconds.
ladder <- function(fit, work, seed, goal, cap, growth) {
  rungs <- NULL
  iterations <- 1
  repeat {
    last <- data.frame(t(rung(fit, work, iterations, seed)))
    rungs <- rbind(rungs, last)
    if (isTRUE(last$reached <= goal) || last$seconds * growth > cap || iterations > 1e4) {
      return(rungs)
    }
    iterations <- ceiling(iterations * growth)
  }
}

# Ours is a call that was timed. A peer's is interpolated back from its first call that passes.
seconds_to <- function(rungs, best, mark, interpolate) {
  gap <- log(pmax(rungs$reached / best - 1, 1e-9))
  first <- which(gap <= log(mark))[1]
  if (is.na(first)) return(Inf)
  if (!interpolate || first == 1 || !is.finite(gap[first - 1])) return(rungs$seconds[first])
  stats::approx(gap[first - 0:1], rungs$seconds[first - 0:1], log(mark))$y
}

# One Python process serves all of a peer's calls, and times each itself. It finds the `arrays` as
# files in a folder, and leaves its results there.
python_peer <- function(script, arrays, arguments) {
  folder <- tempfile()
  dir.create(folder)
  for (name in names(arrays)) writeBin(arrays[[name]], file.path(folder, name))
  Sys.unsetenv(c("LD_PRELOAD", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"))
  Sys.setenv(OPENBLAS_NUM_THREADS = threads)
  python <- processx::process$new(
    Sys.getenv("NONNEG_PYTHON"), c(script, folder, arguments),
    stdin = "|", stdout = "|", stderr = ""
  )
  list(
    run = function(iterations, seed) {
      python$write_input(paste(max(iterations, 0), seed, "\n"))
      python$poll_io(-1)
      as.numeric(python$read_output_lines(1))
    },
    read = function(name, rows, columns) {
      matrix(readBin(file.path(folder, name), 0, rows * columns), rows)
    }
  )
}

# A peer runs in a process of its own, with its own library and the BLAS that it likes.
with_peer <- function(peer, work, use) {
  old <- Sys.getenv(c("LD_PRELOAD", "OPENBLAS_NUM_THREADS"))
  Sys.setenv(LD_PRELOAD = Sys.getenv("NONNEG_PEER_BLAS"), OPENBLAS_NUM_THREADS = 1)
  worker <- parallel::makePSOCKcluster(1, master = "127.0.0.1")
  do.call(Sys.setenv, as.list(old))
  on.exit(parallel::stopCluster(worker))
  parallel::clusterExport(worker, c("threads", "timed", "quality", "rung", "ladder", "python_peer"))
  parallel::clusterExport(worker, c("peer", "work"), environment())
  there <- function(call) parallel::clusterCall(worker, eval, call, globalenv())[[1]]
  there(quote(invisible(c(library("Matrix"), fit <- peer(work), fit(work, 1, 1)))[0]))
  use(there)
}

peer_rows <- function(peer, work, seeds, goal, cap) {
  with_peer(peer, work, function(there) {
    lapply(seeds, function(seed) there(bquote(ladder(fit, work, .(seed), .(goal), .(cap), 2))))
  })
}

# A longer call also asks for a tighter tolerance, since that sets how much is spent on the start.
ours <- function(work, iterations, seed) {
  set.seed(seed)
  model <- if (work$signed) nonneg::snmf else nonneg::nmf
  if (is.null(iterations)) return(model(work$x, work$rank, work$loss))
  control <- nonneg::fit_control(0.01 / iterations^2, iterations)
  suppressWarnings(classes = "nonneg_unconverged", model(
    work$x, work$rank, work$loss,
    init = work$init, ridge = if (work$signed) 0, control = control
  ))
}

# Every peer runs once. Those that come first at a mark run with two more seeds.
compare <- function(work, peers, own = ours) {
  options(nonneg.threads = threads)
  long <- own(work, work$long, 4)
  own_default <- rung(own, work, NULL, 1)
  best <- min(quality(work$x, long$w, long$h, work$loss), own_default[2])
  goal <- best * (1 + min(marks))
  ladders <- list(nonneg = lapply(1:3, function(seed) ladder(own, work, seed, goal, work$cap, 1.4)))
  defaults <- list(nonneg = own_default)
  for (name in names(peers)) {
    ladders[[name]] <- peer_rows(peers[[name]], work, 1, goal, work$cap)
    defaults[[name]] <- with_peer(peers[[name]], work, function(there) {
      there(quote(rung(fit, work, NULL, 1)))
    })
  }
  times <- function(mark) {
    vapply(names(ladders), function(name) {
      stats::median(vapply(ladders[[name]], seconds_to, 0, best, mark, name != "nonneg"))
    }, 0)
  }
  first_peer <- function(mark) names(which.min(Filter(is.finite, times(mark)[-1])))
  for (name in unique(unlist(lapply(marks, first_peer)))) {
    ladders[[name]] <- c(ladders[[name]], peer_rows(peers[[name]], work, 2:3, goal, work$cap))
  }
  rungs <- lapply(ladders, function(seeds) do.call(rbind, seeds))
  lowest <- vapply(rungs, function(all) min(all$reached, na.rm = TRUE), 0)
  best <- min(best, lowest, vapply(defaults, `[`, 0, 2), na.rm = TRUE)
  cat(sprintf("\n%s: best %.7g\n", work$name, best))
  print(data.frame(
    to_1 = times(marks[1]), to_0.1 = times(marks[2]),
    longest = vapply(rungs, function(all) max(all$seconds), 0),
    lowest_pct = 100 * (lowest / best - 1), default = vapply(defaults, `[`, 0, 1),
    default_pct = 100 * (vapply(defaults, `[`, 0, 2) / best - 1)
  ), digits = 3)
}
