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

# Its default solver is the faster on some workloads, and a few coordinate sweeps on others.
rcppml_1_0 <- function(...) {
  settings <- list(...)
  function(work) {
    loadNamespace("RcppML", lib.loc = Sys.getenv("NONNEG_RCPPML_LIBRARY"))
    function(work, iterations, seed) {
      tuned <- if (!is.null(iterations)) c(list(tol = 0, maxit = iterations), settings)
      signs <- c(!work$signed, TRUE)
      common <- list(work$x, work$rank, seed = seed, nonneg = signs, threads = threads)
      fit <- do.call(RcppML::nmf, c(common, tuned))
      list(w = fit@w, h = fit@d * fit@h)
    }
  }
}

fast_topics <- function(work) {
  documents <- Matrix::t(work$x)
  function(work, iterations, seed) {
    set.seed(seed)
    tuned <- if (!is.null(iterations)) list(numiter = iterations, init.method = "random")
    control <- list(nc = threads, extrapolate = !is.null(iterations))
    common <- list(documents, work$rank, control = control, verbose = "none")
    fit <- do.call(fastTopics::fit_poisson_nmf, c(common, tuned))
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

scikit_learn <- function(work) {
  x <- work$x
  arrays <- if (isS4(x)) list(x = x@x, i = x@i, p = x@p) else list(x = as.vector(x))
  python <- python_peer(work$script, arrays, c(dim(x), work$rank, work$loss))
  function(work, iterations, seed) {
    list(
      seconds = python$run(iterations, seed),
      w = python$read("w", nrow(x), work$rank), h = python$read("h", work$rank, ncol(x))
    )
  }
}
