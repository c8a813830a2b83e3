# Data with known structure, and the objectives written out in plain R.

# Poisson counts around well-separated components: each has features and samples of its own.
planted_counts <- function(features = 21, samples = 18, rank = 3, seed = 1) {
  withr::local_seed(seed)
  factors <- planted_factors(features, samples, rank)
  x <- matrix(stats::rpois(features * samples, 50 * factors$w %*% factors$h), features)
  dimnames(x) <- list(feature = paste0("f", 1:features), sample = paste0("s", 1:samples))
  x + 0
}

planted_factors <- function(features, samples, rank) {
  factor <- function(size) {
    own <- outer(seq_len(size) - 1, seq_len(rank) - 1, function(item, k) item %% rank == k)
    mixed <- seq_len(size) > size / 2
    own * stats::runif(size * rank, 1, 2) + mixed * stats::runif(size * rank, 0, 0.5)
  }
  list(w = scale_columns(factor(features), 1 + seq_len(rank) / rank), h = t(factor(samples)))
}

with_gaps <- function(x) replace(x, (3 * row(x) + col(x)) %% 10 == 0, NA)

as_sparse <- function(x) {
  at <- which(is.na(x) | x != 0, arr.ind = TRUE)
  Matrix::sparseMatrix(at[, 1], at[, 2], x = x[at], dims = dim(x), dimnames = dimnames(x))
}

as_entries <- function(x) as_tensor(as.data.frame.table(x), Freq ~ .)

as_dense <- function(x) if (is_entries(x)) as.array(x) else as.matrix(x)

naive_distance <- function(x, y, loss) {
  power <- loss$power
  if (loss$family != "beta") return(abs(x - y)^power)
  if (power == 0) return(x / y - log(x / y) - 1)
  if (power == 1) return(ifelse(x > 0, x * log(x / y), 0) - x + y)
  (x^power + (power - 1) * y^power - ifelse(x > 0, power * x * y^(power - 1), 0)) /
    (power * (power - 1))
}

# Mean 1 over the observed entries, and 0 elsewhere.
naive_weights <- function(x, weights = NULL) {
  weights <- (weights %||% 1) * !is.na(x)
  weights / mean(weights[weights > 0])
}

weighted_sum <- function(values, weights) sum((weights * values)[weights > 0])

naive_loss <- function(x, y, loss, weights = NULL) {
  weighted_sum(naive_distance(x, y, loss), naive_weights(x, weights))
}

# The formula of ?elastic_net, for samples in columns.
naive_penalty <- function(fit, x, weights = NULL) {
  settings <- fit$settings
  weights <- naive_weights(x, weights)
  mean_square <- weighted_sum(x^2, weights) / sum(weights)
  s2 <- mean(weights > 0) * mean_square^(settings$loss$power / 2 - 1)
  lengths <- list(basis = sqrt(colSums(fit$w^2)), scores = sqrt(rowSums(fit$h^2)))
  absolutes <- c(
    basis = sum(colSums(abs(fit$w)) * lengths$scores), scores = sum(rowSums(fit$h) * lengths$basis)
  )
  squares <- s2 * sum(lengths$basis^2 * lengths$scores^2)
  net <- settings$penalty
  sum(settings$ridge * squares, net$l1 * (settings$l1_scale * absolutes)[net$on] + net$l2 * squares)
}

relative_gap <- function(actual, expected) {
  size <- max(abs(expected))
  if (size == 0) return(max(abs(actual)))
  sqrt(sum(((actual - expected) / size)^2) / sum((expected / size)^2))
}

# In the Frobenius norm, relative to `expected` however small that is.
expect_close <- function(actual, expected, tolerance, what = deparse1(substitute(actual))) {
  gap <- if (length(actual) == length(expected)) relative_gap(c(actual), c(expected)) else Inf
  expect(isTRUE(gap <= tolerance), sprintf("%s is off by %.3g, above %g.", what, gap, tolerance))
}

# A fit without its clock readings.
timeless <- function(fit) {
  fit$trace$seconds <- NULL
  fit
}

# Under Lp a solver lowers the loss at the fit's own smoothing.
naive_smoothed_objective <- function(fit, x, weights = NULL) {
  loss <- fit$settings$loss
  y <- fit$w %*% fit$h
  distance <- if (loss$family == "lp") {
    ((x - y)^2 + fit$settings$smoothing^2)^(loss$power / 2)
  } else {
    naive_distance(x, y, loss)
  }
  weighted_sum(distance, naive_weights(x, weights)) + naive_penalty(fit, x, weights)
}

# The derivative of that loss in each fitted value.
naive_slopes <- function(fit, x, weights = NULL) {
  power <- fit$settings$loss$power
  y <- fit$w %*% fit$h
  slopes <- if (fit$settings$loss$family == "beta") {
    y^(power - 1) - ifelse(x > 0, x * y^(power - 2), 0)
  } else {
    power * (y - x) * ((y - x)^2 + (fit$settings$smoothing %||% 1)^2)^(power / 2 - 1)
  }
  weights <- naive_weights(x, weights)
  ifelse(weights > 0, weights * slopes, 0)
}

# How far a fit is from the KKT conditions, relative to the terms that cancel in its gradient.
kkt_gap <- function(fit, x, weights = NULL, factors = c("w", "h")) {
  slopes <- naive_slopes(fit, x, weights)
  gradients <- list(w = slopes %*% t(fit$h), h = t(fit$w) %*% slopes)
  sizes <- list(w = abs(slopes) %*% t(fit$h), h = t(abs(fit$w)) %*% abs(slopes))
  gap <- function(name) {
    values <- fit[[name]]
    gradient <- (gradients[[name]] + penalty_gradient(fit, name, x, weights)) / max(sizes[[name]])
    signed <- name == "w" && inherits(fit, "nonneg_snmf")
    violation <- if (signed) gradient else pmin(gradient, values / max(values))
    if (name == "w") violation <- violation[, seq_len(ncol(values)) > fit$settings$fixed]
    max(abs(violation))
  }
  max(vapply(factors, gap, 0))
}

# By forward differences, which at 0 give the slope into the feasible side.
penalty_gradient <- function(fit, name, x, weights) {
  if (fit$settings$ridge == 0 && is.null(fit$settings$penalty)) return(0)
  step <- 1e-7 * max(abs(fit[[name]]))
  base <- naive_penalty(fit, x, weights)
  vapply(seq_along(fit[[name]]), FUN.VALUE = 0, function(entry) {
    fit[[name]][entry] <- fit[[name]][entry] + step
    (naive_penalty(fit, x, weights) - base) / step
  })
}

exactly <- function(iterations) fit_control(tol = 0, max_iter = iterations)

svd_error <- function(x, rank) {
  values <- svd(x, 0, 0)$d
  sqrt(sum(values[-seq_len(rank)]^2) / sum(values^2))
}
