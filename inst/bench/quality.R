# How good the default calls are on real data. Nothing here is timed.
#   NONNEG_DATA=folder Rscript inst/bench/quality.R [part ...]
source("inst/bench/harness.R")
library(Matrix)
library(nonneg)
options(nonneg.threads = threads, warn = 1, width = 100)

percent_above <- function(value, least) 100 * (value / least - 1)

distance <- function(y, x) norm(y - x, "F") / norm(x, "F")

svd_bound <- function(x, rank) {
  values <- svd(x, 0, 0)$d
  sqrt(sum(values[-seq_len(rank)]^2) / sum(values^2))
}

# A row for each of `cases`, from the same seed.
tabulate_cases <- function(cases, measure) {
  do.call(rbind, lapply(cases, function(case) {
    set.seed(1)
    data.frame(case, measure(case))
  }))
}

# The default fit beside the best of it and four random starts, run to a tighter tolerance.
best_error <- function() {
  cells <- real_data("pbmc3k")
  data <- list(olivetti64 = real_data("olivetti64")$x, pbmc3k = cells$x[, !is.na(cells$labels)])
  tabulate_cases(names(data), function(name) {
    rank <- c(olivetti64 = 40, pbmc3k = 20)[[name]]
    default <- nmf(data[[name]], rank)$relative_error
    best <- nmf(data[[name]], rank, starts = 5, control = fit_control(tol = 1e-6))$relative_error
    list(rank = rank, default = default, best = best, above = percent_above(default, best))
  })
}

# The most iterations at ranks 2, 5, 10 and 20; NA if a fit warns.
convergence <- function() {
  names <- c(
    "ionosphere", "olivetti64", "orl32", "swimmer", "pbmc3k", "associated_press", "golub",
    "breast21"
  )
  tabulate_cases(names, function(name) {
    x <- real_data(name)$x
    most <- function(model, ...) {
      iterations <- function(rank) model(x, rank, ...)$iterations
      tryCatch(max(vapply(c(2, 5, 10, 20), iterations, 0)), warning = function(w) NA)
    }
    if (min(x) < 0) return(list(snmf = most(snmf), nmf = "-", kl = "-"))
    list(snmf = most(snmf), nmf = most(nmf), kl = most(nmf, loss = "kl"))
  })
}

# The worst of five seeds.
ionosphere <- function() {
  x <- real_data("ionosphere")$x
  tabulate_cases(c(3, 5, 10, 20), function(rank) {
    bound <- svd_bound(x, rank)
    fits <- replicate(5, snmf(x, rank), simplify = FALSE)
    list(
      above = percent_above(max(vapply(fits, `[[`, 0, "relative_error")), bound),
      condition = max(vapply(fits, function(fit) kappa(fit$w, exact = TRUE), 0)),
      from_svd = snmf(x, rank, ridge = 0, init = "svd")$relative_error / bound - 1
    )
  })
}

# Percent above the SVD bound, where the components are nearly parallel.
large_mean <- function() {
  tabulate_cases(c("volcano", "100", "300", "1000"), function(case) {
    x <- simulate_matrix(c(500, 300), 4, sparsity = 0)$x
    x <- if (case == "volcano") volcano else x + as.double(case) * sd(x)
    rank <- if (case == "volcano") 10 else 5
    lapply(list(nmf = nmf, snmf = snmf), function(model) {
      percent_above(model(x, rank)$relative_error, svd_bound(x, rank))
    })
  })
}

# The distance from the clean faces at rank 40, when a fifth of the pixels are black or white.
salt_and_pepper <- function() {
  clean <- real_data("orl32")$x
  tabulate_cases(1:3, function(seed) {
    set.seed(seed)
    hit <- runif(length(clean)) < 0.2
    noisy <- replace(clean, hit, sample(c(0, max(clean)), sum(hit), replace = TRUE))
    errors <- lapply(c(frobenius = "frobenius", l1 = "l1"), function(loss) {
      distance(fitted(nmf(noisy, 40, loss)), clean)
    })
    c(input = distance(noisy, clean), errors)
  })
}

# An exact 300 x 200 matrix, 30% missing.
filling <- function() {
  tabulate_cases(c(2, 5, 10), function(rank) {
    data <- simulate_matrix(c(300, 200), rank, missing = 0.3, noise = 0)
    error <- function(...) distance(impute(nmf(data$x, rank, ...), data$x), data$signal)
    list(default = error(), plain = error(ridge = 0, control = fit_control(tol = 1e-9)))
  })
}

# Every tenth article is held out.
held_out <- function() {
  x <- real_data("associated_press")$x
  held <- seq_len(ncol(x)) %% 10 == 0
  new_words <- rowSums(x[, !held]) == 0
  tabulate_cases(c(1, 10, 20), function(rank) {
    list(
      with_new_word = mean(colSums(x[new_words, held]) > 0),
      perplexity = perplexity(plsi(x[, !held], rank), x[, held])
    )
  })
}

parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) {
  parts <- c(
    "best_error", "convergence", "ionosphere", "large_mean", "salt_and_pepper", "filling",
    "held_out"
  )
}
for (part in parts) {
  cat("\n", part, "\n", sep = "")
  print(match.fun(part)(), digits = 4, row.names = FALSE)
}
