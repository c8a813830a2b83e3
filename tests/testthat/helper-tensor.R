lp <- function(x, p) if (is.infinite(p)) max(abs(x), 0) else sum(abs(x)^p)^(1 / p)

roughness <- function(a, p = 2, q = p) lp(diff(a), p) / lp(a, q)

expect_refusal <- function(call, message) expect_error(call, message, class = "nonneg_error")

# Counts around well-separated components, with names.
planted_tensor <- function(dim = c(site = 9, day = 8, hour = 10), rank = 2, seed = 1) {
  withr::local_seed(seed)
  factors <- lapply(dim, function(size) {
    bump <- function(k) exp(-(rank * (seq_len(size) - 0.5) / size - k + 0.5)^2 * 2)
    vapply(seq_len(rank), function(k) bump(k) * stats::runif(size, 0.7, 1.3) + 0.05, numeric(size))
  })
  labels <- Map(function(mode, size) paste0(substr(mode, 1, 1), seq_len(size)), names(dim), dim)
  array(stats::rpois(prod(dim), naive_cp(factors, 200 * seq_len(rank))) + 0, unname(dim), labels)
}

naive_cp <- function(factors, lambda) {
  term <- function(r) lambda[[r]] * Reduce(outer, lapply(factors, function(factor) factor[, r]))
  unname(Reduce(`+`, lapply(seq_along(lambda), term)))
}

hide <- function(x, fraction, seed = 1) {
  withr::with_seed(seed, replace(x, stats::runif(length(x)) < fraction, NA))
}

# The formulas of ?ntf_masked and ?smooth_penalty.
naive_cp_objective <- function(fit, x, weights = NULL) {
  rules <- fit$settings$by_mode
  lengths <- lapply(fit$factors, function(factor) sqrt(colSums(factor^2)))
  rates <- fit$settings$ridge
  for (mode in which(rules$strength > 0)) {
    factor <- fit$factors[[mode]]
    steps <- diff(rbind(factor[1, ], factor, if (rules$cyclic[mode]) factor[1, ]))
    rates <- rates + rules$strength[mode] * colSums(steps^2) / pmax(lengths[[mode]]^2, 1e-300)
  }
  weights <- naive_weights(x, weights)
  weighted_sum((x - naive_cp(fit$factors, fit$lambda))^2, weights) +
    mean(weights > 0) * sum(rates * Reduce(`*`, lengths, fit$lambda)^2)
}

seeded_ntf <- function(x, rank = 2, ..., control = list(), seed = 1) {
  withr::with_seed(seed, ntf_masked(x, rank, ..., control = do.call(fit_control, control)))
}
