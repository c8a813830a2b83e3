# Random data and options through every fitting function, and each fit through what reads one.

rows <- contract_table()

random_row <- function() {
  row <- pick(rows)
  if (!is.list(row$loss) || !identical(row$solver, "auto")) return(row)
  if (row$loss$family == "beta") return(nmf_row(loss_beta(round(stats::runif(1, -2, 4), 1))))
  pick(list(nmf_row, snmf_row))(loss_lp(stats::runif(1, 0.2, 2), smoothing = pick(c(1, 1, 0))))
}

random_options <- function(row, x, rank) {
  takes <- function(input) input %in% row$inputs && chance(0.25)
  known <- matrix(stats::rexp(nrow(x) * pick(seq_len(rank))), nrow(x))
  strength <- function() pick(c(0, 0.01, 0.3, 2))
  Filter(Negate(is.null), list(
    weights = if (takes("weights")) random_weights(x),
    ridge = if (takes("ridge")) strength(),
    penalty = if (takes("penalty")) {
      elastic_net(strength(), strength(), pick(c("scores", "basis", "both")))
    },
    fixed = if (takes("fixed")) list(w = known * 10^pick(-9:9)),
    starts = if (takes("starts")) 3,
    init = if (chance(0.3)) pick(c("random", "nndsvd", "kmeans", "ica"))
  ))
}

random_problem <- function() {
  row <- random_row()
  power <- if (is.list(row$loss)) row$loss$power else 2
  x <- row$prepare(random_values(random_dim())) * if (row$units) random_unit(power) else 1
  if ("missing" %in% row$inputs && chance(0.3)) x <- random_gaps(x)
  rank <- pick(seq_len(min(dim(x), if (chance(0.1)) 20 else 6)))
  c(list(row = row, x = x, rank = row$rank(rank)), random_options(row, x, rank))
}

# The same problem, as a user might hold it.
random_form <- function(problem) {
  problem$samples <- pick(c("columns", "rows"))
  matrices <- intersect(c("x", "weights"), names(problem))
  if (problem$samples == "rows") problem[matrices] <- lapply(problem[matrices], t)
  forms <- list(identity, as_sparse, as.data.frame)
  if ("entries" %in% problem$row$inputs) {
    if (!is.null(problem$weights)) problem$weights <- pick(forms)(problem$weights)
    if (!is.data.frame(problem$weights)) forms <- c(forms, as_entries)
  }
  problem$x <- pick(forms)(problem$x)
  problem
}

upright <- function(fit) {
  if (samples_in_rows(fit)) {
    fit[c("w", "h")] <- list(t(fit$h), t(fit$w))
    if (is.matrix(fit[["s"]])) fit$s <- t(fit$s)
  }
  fit
}

check_numbers <- function(fit, problem) {
  x <- problem$x
  y <- if (is.matrix(fit[["s"]])) fit$w %*% fit$s %*% fit$h else fit$w %*% fit$h
  loss <- fit$settings$loss
  weights <- naive_weights(x, problem$weights)
  stopifnot(
    "factors not finite" = is.finite(y), "wrong shape" = dim(y) == dim(x),
    "negative factors" = min(fit$h, if (problem$row$negative != "fit") fit$w) >= 0
  )
  if (!isTRUE(any(weights > 0 & x != 0))) return(stopifnot(fit$relative_error == 0))
  sum_of <- function(values) weighted_sum(values, weights)
  floor <- sum_of(abs(x)^loss$power) * 1e-12^(if (loss$power > 0) min(loss$power, 1) else 1)
  penalty <- problem$row$penalty(fit, x, problem$weights)
  error <- sqrt(sum_of((x - y)^2) / sum_of(x^2))
  stopifnot(
    "wrong loss" = is_near(fit$loss_value, sum_of(naive_distance(x, y, loss)), floor),
    "wrong objective" = is_near(fit$objective, fit$loss_value + penalty, floor),
    "wrong relative error" = is_near(fit$relative_error, error, 1e-9)
  )
}

check_predictions <- function(fit, held) {
  scores <- predict(fit, held$x, held$weights)
  known <- !is.na(scores)
  if (!fit$converged || !any(known)) return()
  # Scores need not be unique, but the values that they fit are.
  again <- fit
  again[[if (samples_in_rows(fit)) "w" else "h"]][known] <- scores[known]
  weights <- naive_weights(as_dense(held$x), if (!is.null(held$weights)) as_dense(held$weights))
  observed <- which(weights > 0 & !is.na(fitted(fit)))
  stopifnot(
    "predict() disagrees" = is_near(fitted(again)[observed], fitted(fit)[observed], 0, 1e-3)
  )
}

read_fit <- function(fit, x) {
  utils::capture.output(print(summary(fit, x)))
  stopifnot(
    "wrong shape" = c(dim(residuals(fit, x)), dim(impute(fit, x))) == dim(x),
    "shares above 1" = coef(fit, "share") <= 1 + 1e-12,
    "similarity above 1" = match_components(fit, fit)$similarity <= 1
  )
  clusters(fit, pick(c("samples", "features")))
  or_refusal(clusters(fit, method = "kmeans"))
  top_features(fit, by = pick(c("weight", "exclusivity")))
  if (chance(0.15)) plot(fit, pick(names(plot_types)), x)
}

test_property("a matrix fit keeps the contract", 120, function() {
  problem <- random_problem()
  held <- random_form(problem)
  control <- list(max_iter = if (length(problem$x) > 5000) 25 else pick(c(1, 300, 300)))
  fit_on <- function(threads) {
    do.call(contract_fit, c(held, list(control = c(control, threads = threads))))
  }
  fit <- fit_on(1)
  check_numbers(upright(fit), problem)
  if (problem$row$predicts) check_predictions(fit, held)
  if (fit$settings$observed > 0) read_fit(fit, held$x)
  if (length(problem$x) > 5000 || !is.null(problem$starts)) {
    stopifnot("threads matter" = identical(timeless(fit_on(2)), timeless(fit)))
  }
})

test_property("a tensor fit keeps the contract", 40, function() {
  dim <- replicate(pick(2:4), pick(c(1:6, 9, 17)))
  x <- random_values(dim) * random_unit()
  if (chance(0.6)) x <- replace(random_gaps(x), 1, x[1])
  weights <- if (chance(0.2)) replace(random_weights(x), 1, 1)
  held <- if (chance(0.3)) as_entries(x) else x
  smooth <- switch(pick(1:4),
    smooth_penalty(pick(seq_along(dim)), pick(c(0.01, 10)), cyclic = chance(0.5)),
    tv_constraint(1, complexity = stats::runif(1), p = pick(c(1, 2, 3, Inf)))
  )
  fit <- seeded_ntf(
    held, pick(1:4),
    weights = weights, smooth = smooth, init = pick(c("auto", "random", "svd")),
    solver = if (!is_constraint(smooth) && chance(0.2)) "wopt" else "auto",
    control = list(max_iter = 20)
  )
  floor <- 1e-13 * weighted_sum(x^2, naive_weights(x, weights))
  stopifnot(
    "factors negative or not finite" = unlist(fit[c("factors", "lambda")]) >= 0,
    "wrong objective" = is_near(fit$objective, naive_cp_objective(fit, x, weights), floor)
  )
  read_fit(fit, held)
  or_refusal(predict(fit, held, weights))
})

test_property("an exact factorization is exact", 40, function() {
  dim <- sample(9, 2, replace = TRUE)
  rank <- pick(1:5)
  values <- pick(list(0:1, 0:3, -2:2))
  draw <- function(size) matrix(sample(values, size * rank, replace = TRUE), size)
  whole <- tcrossprod(draw(dim[1]), draw(dim[2]))
  x <- whole * random_unit()
  held <- pick(list(identity, as_sparse, as.data.frame))(x)
  results <- list(
    wedderburn(held), semi_rank(held, method = pick(c("active_set", "fourier_motzkin"))),
    if (min(x) >= 0) nonneg_rank(held, starts = 2)
  )
  for (result in results[lengths(results) > 0]) {
    utils::capture.output(print(result))
    stopifnot(
      "wrong rank" = result$rank == qr(whole)$rank, "inexact" = is_near(result$w %*% result$h, x)
    )
  }
})

test_property("what makes many fits gives finite results, or a refusal", 15, function() {
  row <- pick(Filter(function(row) is.null(row$solver) || identical(row$solver, "auto"), rows))
  x <- row$prepare(random_values(sample(2:20, 2))) * if (row$units) random_unit(3) else 1
  if ("missing" %in% row$inputs && chance(0.3)) x <- random_gaps(x)
  x <- pick(list(identity, as_sparse, as.data.frame))(x)
  rank <- pick(seq_len(min(dim(x), 4)))
  control <- fit_control(max_iter = 20)
  shared <- list(model = match.fun(row$model), control = control)
  shared$loss <- row$loss
  results <- list(
    table = or_refusal(do.call(select_rank, c(list(x, seq_len(rank), repeats = 2), shared))),
    components = or_refusal(do.call(stability, c(list(x, rank, runs = 3), shared))),
    table = or_refusal(compare_features(x, rank, control = control))
  )
  for (k in which(lengths(results) > 0)) {
    table <- results[[k]][[names(results)[k]]]
    stopifnot("not finite" = is.finite(c(table$error, table$stability)))
    utils::capture.output(print(results[[k]]))
    if (chance(0.3)) plot(results[[k]])
  }
})
