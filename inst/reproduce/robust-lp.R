# The experiments of Huang, Tang, Zhang and Dai on Lp-NMF, and one on corrupted faces.
# vignette("robust-lp") shows the results. From the top of the checkout:
#
#   Rscript inst/reproduce/robust-lp.R PART [repeats] [faces.rds]
#
# PART is convergence (figure 4), powers (figure 5), methods (table 2), particles (table 3),
# corruption, or all. The paper has 20 repeats, which is the default; the tables say what was run.
# The faces are ORL's, from loon.data. Yale and JAFFE may not be passed on: save your own copy as
# list(x = pixels by images, labels = persons), and the results are named after that file.
library(nonneg)

arguments <- commandArgs(trailingOnly = TRUE)
repeats <- if (length(arguments) >= 2) as.integer(arguments[2]) else 20
name <- if (length(arguments) >= 3) tools::file_path_sans_ext(basename(arguments[3])) else "orl"

# Averaged from 64 x 64 to 32 x 32, the usual size in clustering studies. The paper gives none.
orl_faces <- function() {
  pixels <- as.matrix(get(data("faces", package = "loon.data", envir = environment())))
  cell <- outer(0:63 %/% 2, 32 * (0:63 %/% 2), "+")
  list(x = unname(rowsum(pixels, c(cell))) / 4, labels = rep(1:40, each = 10))
}

faces <- if (length(arguments) >= 3) readRDS(arguments[3]) else orl_faces()
x <- faces$x / max(faces$x)
rank <- length(unique(faces$labels))

# The paper's CLpNMF. It allows 500 rounds, and does not say how many steps each has.
clpnmf <- function(x, p, particles = 2, rounds = 3, threads = NULL, last = 20) {
  nmf(
    x, rank, loss_lp(p),
    solver = ogm_solver(steps = 10), init = "random", starts = particles,
    search = swarm_search(rounds, steps = 5), control = fit_control(0, last, threads = threads)
  )
}

# The paper's protocol is k-means on the scores, of which it says no more. So both one plain start
# and clusters(), which takes the best of 10 on scores of length 1.
judge <- function(fit) {
  plain <- suppressWarnings(kmeans(t(coef(fit)), rank, 100, algorithm = "Lloyd"))$cluster
  c(
    cluster_scores(clusters(fit, method = "kmeans"), faces$labels)[c("accuracy", "nmi")],
    plain = cluster_scores(plain, faces$labels)[c("accuracy", "nmi")]
  )
}

mean_of <- function(run) {
  runs <- sapply(seq_len(repeats), function(seed) {
    set.seed(seed)
    run()
  })
  data.frame(repeats, t(signif(rowMeans(runs), 4)))
}

rows_for <- function(values, row) do.call(rbind, lapply(values, row))

parts <- list()

# A trace follows the smoothed loss, so each point is a fit of its own.
parts$convergence <- function() {
  rows_for(c(1, 2, 5, 10, 20, 50, 100), function(iterations) {
    loss_of <- function(...) {
      set.seed(1)
      fit <- nmf(x, rank, loss_lp(0.5), ..., control = fit_control(0, iterations))
      signif(fit$loss_value / length(x), 5)
    }
    ogm <- loss_of(solver = ogm_solver(10), init = "random")
    data.frame(iterations, ogm, default = loss_of())
  })
}

parts$powers <- function() {
  rows_for(1:20 / 20, function(p) {
    rbind(
      data.frame(p, method = "CLpNMF", mean_of(function() judge(clpnmf(x, p)))),
      data.frame(p, method = "default", mean_of(function() judge(nmf(x, rank, loss_lp(p)))))
    )
  })
}

parts$methods <- function() {
  published <- function(loss, solver, iterations) {
    nmf(x, rank, loss, solver = solver, init = "random", control = fit_control(0, iterations))
  }
  methods <- list(
    "CLpNMF" = function() clpnmf(x, 0.5),
    "NMF" = function() published("frobenius", "mu", 500),
    "NMF-KL" = function() published("kl", "mu", 500),
    "MahNMF" = function() published("l1", ogm_solver(10), 50),
    "default, least squares" = function() nmf(x, rank),
    "default, p = 1" = function() nmf(x, rank, "l1"),
    "default, p = 0.5" = function() nmf(x, rank, loss_lp(0.5))
  )
  rows_for(names(methods), function(method) {
    data.frame(method, mean_of(function() judge(methods[[method]]())))
  })
}

parts$particles <- function() {
  rows_for(2:11, function(particles) {
    seconds <- function(threads) {
      system.time(clpnmf(x, 0.5, particles, rounds = 1, threads, last = 5))[["elapsed"]]
    }
    data.frame(particles, mean_of(function() c(one_thread = seconds(1), two_threads = seconds(2))))
  })
}

parts$corruption <- function() {
  losses <- list("least squares" = "frobenius", "p = 1" = "l1", "p = 0.5" = loss_lp(0.5))
  rows_for(c(0, 0.1, 0.2), function(share) {
    rows_for(names(losses), function(loss) {
      data.frame(share, loss, mean_of(function() {
        hit <- runif(length(x)) < share
        fit <- nmf(replace(x, hit, rbinom(sum(hit), 1, 0.5)), rank, losses[[loss]])
        c(error = norm(fitted(fit) - x, "F") / norm(x, "F"), judge(fit)[1:2])
      }))
    })
  })
}

asked <- match.arg(arguments[1], c(names(parts), "all"))
for (part in if (asked == "all") names(parts) else asked) {
  path <- sprintf("inst/reproduce/results/robust-lp-%s-%s.csv", name, part)
  table <- parts[[part]]() # first, so that an interrupted run leaves the old table
  write.csv(table, path, row.names = FALSE)
}
