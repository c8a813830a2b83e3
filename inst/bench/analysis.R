# How well and how fast the rank is chosen, and components are tested and clustered.
# Rscript inst/bench/analysis.R [ranks] [stability] [clusters] [speed] [peer]
source("inst/bench/harness.R")
library(nonneg)
options(nonneg.threads = threads)

seconds <- function(call, times = 3) {
  stats::median(replicate(times, timed(suppressWarnings(call()))$seconds))
}

# Planted data of each kind, with the arguments that fit it.
planted <- list(
  gaussian = function(rank, noise) list(simulate_matrix(c(100, 80), rank, noise = noise)$x),
  semi = function(rank, noise) {
    list(simulate_matrix(c(100, 80), rank, noise = noise, basis = "signed")$x, model = snmf)
  },
  poisson = function(rank, noise) {
    signal <- simulate_matrix(c(100, 80), rank)$signal
    means <- signal / mean(signal) / noise # 10 to 100
    list(matrix(stats::rpois(length(means), means), nrow(means)), loss = "kl")
  },
  tensor = function(rank, noise) list(simulate_tensor(c(20, 20, 20), rank, noise = noise)$x)
)

# The share of cases in which each of check(case, rank)'s answers holds.
over_planted <- function(check) {
  cases <- expand.grid(rank = 3:8, noise = c(0.01, 0.03, 0.1))
  shares <- sapply(planted, function(simulate) {
    rowMeans(sapply(seq_len(nrow(cases)), function(i) {
      set.seed(i)
      check(simulate(cases$rank[i], cases$noise[i]), cases$rank[i])
    }))
  })
  print(round(t(shares), 3))
}

bench_ranks <- function() {
  over_planted(function(case, rank) {
    choose_up_to <- function(last) do.call(select_rank, c(case, list(ranks = 1:last)))$rank
    found <- sapply(c(10, 20), choose_up_to)
    c(to_10 = found[1] == rank, to_20 = found[2] == rank, same = found[1] == found[2])
  })
}

bench_stability <- function() {
  passes <- function(result) all(result$components$stable & !result$components$duplicate)
  over_planted(function(case, rank) {
    passed <- sapply(rank + 0:1, function(k) passes(do.call(stability, c(case, rank = k))))
    c(passes_true_rank = passed[1], flags_one_more = !passed[2])
  })
  set.seed(1)
  for (rank in 3:4) print(stability(real_data("amino")$x, rank))
}

bench_clusters <- function() {
  golub <- real_data("golub")
  for (loss in c("kl", "frobenius")) {
    accuracy <- cluster_scores(clusters(nmf(golub$x, 2, loss)), golub$labels)[["accuracy"]]
    cat(sprintf("golub, %s: %.0f errors in 38\n", loss, 38 * (1 - accuracy)))
  }
  faces <- real_data("orl32")
  print(rowMeans(sapply(1:10, function(seed) {
    set.seed(seed)
    cluster_scores(clusters(nmf(faces$x, 40), method = "kmeans"), faces$labels)
  })))
}

bench_speed <- function() {
  set.seed(1)
  cells <- real_data("pbmc3k")$x
  for (loss in c("frobenius", "kl")) {
    fit <- seconds(function() nmf(cells, 10, loss))
    choice <- seconds(function() select_rank(cells, seq(2, 20, by = 2), loss = loss), 1)
    cat(sprintf(
      "pbmc3k, %s: a fit %.2f s, ten ranks %.1f s, or %.0f fits\n", loss, fit, choice, choice / fit
    ))
  }
  wide <- cells[order(-Matrix::rowSums(cells))[1:2000], sample(ncol(cells), 1e5, replace = TRUE)]
  for (loss in c("frobenius", "kl")) {
    fit <- nmf(wide, 10, loss, control = fit_control(tol = 0, max_iter = 10))
    iteration <- stats::median(diff(fit$trace$seconds))
    scoring <- seconds(function() predict(fit, wide), 1)
    cat(sprintf(
      "100,000 columns, %s: predict() %.2f s, or %.1f iterations\n",
      loss, scoring, scoring / iteration
    ))
  }
}

# The same job as the peer's: KL, random starts on all the samples, and the cophenetic correlation.
# The peer makes PEER_RUNS runs at each rank, since all 10 take minutes.
bench_peer <- function() {
  runs <- as.integer(Sys.getenv("PEER_RUNS", "10"))
  set.seed(1)
  x <- real_data("golub")$x
  ours <- timed(sapply(2:8, function(rank) {
    stability(x, rank, loss = "kl", runs = 10, resample = 1)$cophenetic
  }))
  choice <- seconds(function() select_rank(x, 2:8, loss = "kl", repeats = 10), 1)
  print(c(stability = ours$seconds, select_rank = choice), digits = 3)
  suppressMessages(library(NMF))
  peer <- timed(NMF::nmfEstimateRank(x, 2:8, nrun = runs, .options = paste0("p", threads)))
  print(rbind(nonneg = ours$value, NMF = peer$value$measures$cophenetic), digits = 3)
  cat(sprintf("NMF, %s runs at each rank: %.1f s\n", runs, peer$seconds))
}

parts <- list(
  ranks = bench_ranks, stability = bench_stability, clusters = bench_clusters, speed = bench_speed,
  peer = bench_peer
)
asked <- commandArgs(trailingOnly = TRUE)
for (part in parts[if (length(asked) > 0) asked else names(parts)]) part()
