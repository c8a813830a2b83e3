# Properties: claims about random calls. Each case has its own seed, which a failure names.
#   NONNEG_SEEDS=1001:9000 Rscript tools/test.R properties    runs a longer campaign.

property_seeds <- function(count) {
  ends <- as.integer(strsplit(Sys.getenv("NONNEG_SEEDS", paste0("1:", count)), ":")[[1]])
  seq(ends[1], ends[length(ends)])
}

# What went wrong in `code`, or NULL. The package's own warnings are part of its contract.
fault_of <- function(code) {
  tryCatch(
    {
      withCallingHandlers(code, nonneg_warning = function(w) invokeRestart("muffleWarning"))
      NULL
    },
    error = conditionMessage,
    warning = function(w) paste("warning:", conditionMessage(w))
  )
}

expect_no_faults <- function(faults) {
  faults <- unlist(faults)
  shown <- utils::head(paste0(names(faults), ": ", faults), 100)
  expect(length(faults) == 0, paste(c(count_of(length(faults), "fault"), shown), collapse = "\n"))
}

# check() draws a case, and raises an error if the claim fails on it.
test_property <- function(title, count, check) {
  test_that(title, {
    withr::local_pdf(NULL)
    seeds <- property_seeds(count)
    names(seeds) <- paste("seed", seeds)
    expect_no_faults(lapply(seeds, function(seed) fault_of(withr::with_seed(seed, check()))))
  })
}

or_refusal <- function(code) tryCatch(code, nonneg_error = function(error) NULL)

pick <- function(choices) choices[[sample.int(length(choices), 1)]]

chance <- function(probability) stats::runif(1) < probability

# Around the width of a block; now and then large enough for single precision and threads.
random_dim <- function() {
  if (chance(0.12)) return(sample(90:220, 2))
  replicate(2, pick(c(1:8, 15:17, 20, 31:33, 45)))
}

random_values <- function(dim) {
  count <- prod(dim)
  rank <- pick(1:4)
  signal <- naive_cp(lapply(dim, function(size) matrix(stats::rexp(size * rank)^2, size)), 1:rank)
  x <- switch(pick(1:7),
    signal,
    stats::rpois(count, signal / mean(signal) * 10^stats::runif(1, -1.5, 2)),
    signal * stats::rlnorm(count, sdlog = 0.3),
    signal * 10^stats::runif(dim[1], -4, 4),
    stats::runif(count) < stats::runif(1),
    1000 + stats::rnorm(count),
    stats::rlnorm(count, sdlog = 3)
  )
  x <- array(as.double(x), dim)
  for (mode in seq_along(dim)) {
    if (chance(0.15)) x[slice.index(x, mode) == pick(seq_len(dim[mode]))] <- 0
    if (chance(0.1)) x <- take(x, mode, sample.int(dim[mode], replace = TRUE))
  }
  if (chance(0.02)) 0 * x else x
}

random_unit <- function(power = 2) {
  if (chance(0.6)) 1 else 10^(stats::runif(1, -100, 100) / max(1, abs(power - 0:2) / 2))
}

random_gaps <- function(x) replace(x, stats::runif(length(x)) < pick(c(0.02, 0.3, 0.9)), NA)

random_weights <- function(x) {
  weights <- stats::rexp(length(x)) * (stats::runif(length(x)) < pick(c(0.1, 0.8, 1)))
  array(weights * 10^stats::runif(1, -20, 20), dim(x))
}

# Within rounding of `expected`, where `floor` is what rounding leaves of an exact fit.
is_near <- function(actual, expected, floor = 0, tolerance = 1e-7) {
  isTRUE(all(abs(actual - expected) <= tolerance * max(abs(expected), 0) + floor))
}
