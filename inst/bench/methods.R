# The published solvers, the starts, the searches and the models of a special form. From the top of
# the checkout:
#   Rscript inst/bench/methods.R [section ...]
source("inst/bench/harness.R")
library(nonneg)
invisible(loadNamespace("Matrix"))
options(nonneg.threads = threads, width = 120)

seeds <- 1:3
faces <- real_data("orl32")$x
text <- real_data("associated_press")$x
cells <- real_data("pbmc3k")$x
radar <- real_data("ionosphere")$x

iterations <- function(count, ...) fit_control(tol = 0, max_iter = count, ...)
for_seconds <- function(seconds) fit_control(tol = 0, max_iter = 1e8, max_time = seconds)

median_seconds <- function(call) {
  stats::median(vapply(seeds, function(seed) {
    set.seed(seed)
    timed(call())$seconds
  }, 0))
}

# `seconds` is the time that each method gets, of the order of a default call's.
problem <- function(model, x, rank, seconds, ...) {
  settings <- list(...)
  list(seconds = seconds, fit = function(...) do.call(model, c(list(x, rank), settings, list(...))))
}

problems <- list(
  faces = problem(nmf, faces, 40, 0.15),
  cells = problem(nmf, cells, 20, 0.3),
  golub = problem(nmf, real_data("golub")$x, 8, 0.03),
  semi_radar = problem(snmf, radar, 10, 0.01, ridge = 0),
  semi_faces = problem(snmf, faces - rowMeans(faces), 20, 0.05, ridge = 0),
  kl_text = problem(nmf, text, 10, 0.3, loss = "kl"),
  l1_faces = problem(nmf, faces, 20, 0.5, loss = "l1")
)

# Percent above the lowest objective in each row, from a list of rows of methods x seeds.
show_gaps <- function(rows) {
  gaps <- lapply(rows, function(row) apply(row, 1, stats::median) / min(row, na.rm = TRUE) - 1)
  print(round(100 * do.call(rbind, gaps), 2), na.print = "-")
}

# A method that the problem refuses gives NA.
at_equal_time <- function(argument, methods) {
  show_gaps(lapply(problems, function(problem) {
    t(vapply(methods, function(method) {
      vapply(seeds, function(seed) {
        set.seed(seed)
        given <- stats::setNames(list(method, for_seconds(problem$seconds)), c(argument, "control"))
        tryCatch(do.call(problem$fit, given)$objective, nonneg_error = function(error) NA)
      }, 0)
    }, numeric(length(seeds))))
  }))
}

by_name <- function(...) as.list(stats::setNames(nm = c(...)))

solvers <- function() {
  rules <- lapply(by_name("armijo", "golden", "parabola", "fixed"), pg_solver)
  at_equal_time("solver", c(by_name("auto", "anls", "mu", "ogm"), pg = rules))
}

starts <- function() {
  at_equal_time("init", c(
    by_name("nndsvd", "kmeans", "ica", "random", "svd", "genetic"),
    genetic_short = list(genetic_init(16, 10, selection = "ranking", crossover = "uniform"))
  ))
}

# The swarm sets the time. The others get one run of that length, or as many runs as fit into it.
searches <- function() {
  hard <- c(
    problems[c("faces", "golub", "semi_radar", "kl_text")],
    list(
      kl_swimmer = problem(nmf, real_data("swimmer")$x, 14, NA, loss = "kl"),
      l0.5_golub = problem(nmf, real_data("golub")$x[1:1000, ], 4, NA, loss = loss_lp(0.5))
    )
  )
  show_gaps(lapply(hard, function(problem) {
    vapply(seeds, function(seed) {
      set.seed(seed)
      swarm <- timed(problem$fit(search = "swarm", starts = 6))
      pair <- timed(problem$fit(starts = threads))$seconds
      runs <- threads * max(1, floor(swarm$seconds / pair))
      c(
        swarm = swarm$value$objective, restarts = problem$fit(starts = runs)$objective,
        one_run = problem$fit(control = for_seconds(swarm$seconds))$objective
      )
    }, numeric(3))
  }))
}

# The same iterations from the same start. The NMF package also rescales the basis as it goes, so
# the errors agree only closely.
multiplicative <- function() {
  suppressPackageStartupMessages(library(NMF))
  cases <- list(
    golub = list(x = real_data("golub")$x, rank = 3, count = 200),
    faces = list(x = faces, rank = 40, count = 30)
  )
  for (name in names(cases)) {
    for (method in c("lee", "brunet")) {
      case <- cases[[name]]
      loss <- c(lee = "frobenius", brunet = "kl")[[method]]
      w <- matrix(stats::runif(nrow(case$x) * case$rank), ncol = case$rank)
      h <- matrix(stats::runif(ncol(case$x) * case$rank), case$rank)
      own <- function() {
        nonneg::nmf(
          case$x, case$rank, loss,
          solver = "mu", init = list(w = w, h = h), control = iterations(case$count)
        )
      }
      peer <- timed(NMF::nmf(
        case$x, case$rank, method,
        seed = NMF::nmfModel(W = w, H = h), .stop = case$count, maxIter = case$count
      ))
      fit <- own()
      seconds <- median_seconds(own)
      cat(sprintf(
        "%s, %s: %.3f s against %.3f s, %.0f times; quality %.6g against %.6g\n",
        name, method, seconds, peer$seconds, peer$seconds / seconds,
        quality(case$x, fit$w, fit$h, loss),
        quality(case$x, NMF::basis(peer$value), NMF::coef(peer$value), loss)
      ))
    }
  }
  detach("package:NMF")
}

genetic <- function() {
  start <- function() snmf(radar, 20, solver = "mu", init = "genetic", control = iterations(1))
  cat(sprintf("Ionosphere at rank 20: %.3f s\n", median_seconds(start)))
}

two_threads <- function() {
  cases <- list(restarts = "restarts", swarm = swarm_search(rounds = 10, patience = 10))
  for (name in names(cases)) {
    once <- function(count) {
      set.seed(1)
      control <- iterations(if (name == "swarm") 20 else 200, threads = count)
      timed(nmf(faces, 40, starts = 8, search = cases[[name]], control = control))$seconds
    }
    seconds <- apply(replicate(7, vapply(1:2, once, 0)), 1, stats::median)
    cat(sprintf(
      "8 starts, %s: %.3f s on one thread, %.3f s on two, %.2f times\n",
      name, seconds[1], seconds[2], seconds[1] / seconds[2]
    ))
  }
}

# 20 communities, with a mean degree of 40, half of it inside them.
communities <- function(size) {
  from <- sample(size, 20 * size, replace = TRUE)
  to <- sample(size, length(from), replace = TRUE)
  inside <- seq_along(from) %% 2 == 0
  to[inside] <- to[inside] - (to[inside] - 1) %% 20 + (from[inside] - 1) %% 20
  edges <- Matrix::sparseMatrix(from, to, x = 1, dims = c(size, size))
  edges + Matrix::t(edges)
}

models <- function() {
  bits <- function(x) (x > 0) + 0
  cases <- list(
    list("convex_nmf", radar, 10), list("convex_nmf", real_data("olivetti64")$x, 40),
    list("convex_nmf", cells, 20),
    list("orthogonal_nmf", abs(radar), 10), list("orthogonal_nmf", cells, 20),
    list("tri_nmf", abs(radar), 10), list("tri_nmf", cells, 20),
    list("binary_nmf", real_data("swimmer")$x, 17), list("binary_nmf", bits(cells), 20),
    list("symmetric_nmf", exp(-as.matrix(stats::dist(t(radar)))^2 / 10), 10),
    list("symmetric_nmf", communities(1e5), 20)
  )
  print(digits = 3, row.names = FALSE, do.call(rbind, lapply(cases, function(case) {
    model <- function() get(case[[1]])(case[[2]], case[[3]])
    set.seed(1)
    fit <- model()
    data.frame(
      model = case[[1]], size = paste(dim(case[[2]]), collapse = " x "), rank = case[[3]],
      seconds = median_seconds(model), iterations = fit$iterations, error = fit$relative_error
    )
  })))
}

sections <- c("multiplicative", "genetic", "two_threads", "models", "solvers", "starts", "searches")
chosen <- commandArgs(trailingOnly = TRUE)
for (name in if (length(chosen) > 0) match.arg(chosen, sections, several.ok = TRUE) else sections) {
  cat("\n", name, "\n", sep = "")
  set.seed(1)
  get(name)()
}
