# Each peer at the best settings that we found for it. peer(work) loads it, prepares its input
# outside the timing, and gives fit(work, iterations, seed), as ladder() takes it.

rcppml_0_3 <- function(work) {
  RcppML::setRcppMLthreads(threads)
  function(work, iterations, seed) {
    limit <- if (!is.null(iterations)) list(tol = 0, maxit = iterations)
    fit <- do.call(RcppML::nmf, c(list(work$x, work$rank, seed = seed, verbose = FALSE), limit))
    list(w = fit$w, h = fit$d * fit$h)
  }
}

rcppml_1_0 <- function(work) {
  loadNamespace("RcppML", lib.loc = Sys.getenv("NONNEG_RCPPML_LIBRARY"))
  function(work, iterations, seed) {
    tuned <- if (!is.null(iterations)) {
      list(tol = 0, maxit = iterations, solver = "cd", cd_maxit = 3, norm = "none")
    }
    common <- list(work$x, work$rank, seed = seed, nonneg = c(!work$signed, TRUE), threads = threads)
    fit <- do.call(RcppML::nmf, c(common, tuned))
    list(w = fit@w, h = fit@d * fit@h)
  }
}

fast_topics <- function(work) {
  documents <- Matrix::t(work$x)
  function(work, iterations, seed) {
    set.seed(seed)
    fit <- if (is.null(iterations)) {
      fastTopics::fit_poisson_nmf(documents, work$rank, control = list(nc = threads), verbose = "none")
    } else {
      fastTopics::fit_poisson_nmf(
        documents, work$rank,
        numiter = iterations, init.method = "random", verbose = "none",
        control = list(nc = threads, extrapolate = TRUE)
      )
    }
    list(w = fit$F, h = t(fit$L))
  }
}

nnlm <- function(work) {
  function(work, iterations, seed) {
    set.seed(seed)
    tuned <- if (!is.null(iterations)) {
      list(max.iter = iterations, rel.tol = -1, inner.max.iter = 5, trace = iterations)
    }
    common <- list(work$x, work$rank, n.threads = threads, verbose = 0, check.k = FALSE)
    fit <- suppressWarnings(do.call(NNLM::nnmf, c(common, tuned)))
    list(w = fit$W, h = fit$H)
  }
}

papers_ogm <- function(work) {
  options(nonneg.threads = threads)
  function(work, iterations, seed) {
    control <- if (!is.null(iterations)) nonneg::fit_control(tol = 0, max_iter = iterations)
    nonneg::nmf(work$x, work$rank, work$loss, solver = "ogm", control = control)
  }
}

# One Python process serves all the calls, and times each itself.
scikit_learn <- function(work) {
  folder <- tempfile()
  dir.create(folder)
  x <- work$x
  arrays <- if (isS4(x)) list(x = x@x, i = x@i, p = x@p) else list(x = as.vector(x))
  for (name in names(arrays)) writeBin(arrays[[name]], file.path(folder, name))
  Sys.unsetenv(c("LD_PRELOAD", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"))
  Sys.setenv(OPENBLAS_NUM_THREADS = threads)
  python <- processx::process$new(
    Sys.getenv("NONNEG_PYTHON"), c(work$script, folder, dim(x), work$rank, work$loss),
    stdin = "|", stdout = "|", stderr = ""
  )
  function(work, iterations, seed) {
    python$write_input(paste(max(iterations, 0), seed, "\n"))
    python$poll_io(-1)
    seconds <- as.numeric(python$read_output_lines(1))
    read <- function(name, size) readBin(file.path(folder, name), 0, size * work$rank)
    list(w = matrix(read("w", nrow(x)), nrow(x)), h = matrix(read("h", ncol(x)), work$rank), seconds = seconds)
  }
}
