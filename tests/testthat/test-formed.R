# The five models of a special form.

same_groups <- function(found, truth) {
  expect_equal(cluster_scores(unname(found), truth)[["accuracy"]], 1)
}

# Poisson counts whose mean depends on the groups of the row and of the column.
planted_blocks <- function(links, rows, columns) {
  sizes <- outer(stats::runif(length(rows), 1, 2), stats::runif(length(columns), 1, 2))
  matrix(stats::rpois(length(sizes), sizes * links[rows, columns]), length(rows))
}

planted_graph <- function(groups, inside, outside) {
  chance <- ifelse(outer(groups, groups, "=="), inside, outside)
  edges <- upper.tri(chance) & stats::runif(length(chance)) < chance
  edges + t(edges)
}

squared_error <- function(x, w, h) sum((x - w %*% h)^2)

test_that("convex NMF finds clusters of any signs, with their centres as means of samples", {
  withr::local_seed(1)
  groups <- rep(1:4, c(10, 20, 30, 40))
  centres <- matrix(stats::rnorm(15 * 4, sd = 3), 15)
  x <- centres[, groups] + stats::rnorm(15 * 100)
  fit <- convex_nmf(x, 4)
  same_groups(clusters(fit), groups)
  expect_gt(min(match_components(fit, centres)$similarity), 0.97)
  expect_gte(min(fit$mixing), 0)
  expect_close(colSums(fit$mixing), rep(1, 4), 1e-14)
  expect_close(fit$w, x %*% fit$mixing, 1e-14)

  by_rows <- convex_nmf(as.data.frame(t(x)), 4)
  expect_close(by_rows$h, crossprod(by_rows$mixing, t(x)), 1e-14)
})

test_that("convex NMF ends at or below the paper's multiplicative updates", {
  withr::local_seed(1)
  x <- planted_counts()
  gram <- crossprod(x)
  m <- g <- diag(3)[stats::kmeans(t(x), 3, nstart = 5)$cluster, ] + 0.2
  for (iteration in 1:2000) {
    g <- g * sqrt(gram %*% m / (g %*% crossprod(m, gram %*% m)))
    m <- m * sqrt(gram %*% g / (gram %*% m %*% crossprod(g)))
  }
  expect_lte(convex_nmf(x, 3)$objective, 1.0001 * squared_error(x, x %*% m, t(g)))
})

test_that("orthogonal NMF finds clusters by direction, with exactly orthogonal scores", {
  withr::local_seed(1)
  groups <- rep(1:4, c(10, 20, 30, 40))
  x <- matrix(stats::rexp(30 * 4), 30)[, groups] * rep(10^stats::runif(100, 0, 2), each = 30)
  fit <- orthogonal_nmf(x * stats::runif(length(x), 0.7, 1.3), 4)
  same_groups(clusters(fit), groups)
  gram <- tcrossprod(fit$h)
  expect_true(all(gram[upper.tri(gram)] == 0))
})

test_that("tri-NMF finds co-clusters, with orthonormal factors", {
  withr::local_seed(1)
  rows <- rep(1:3, c(15, 20, 25))
  columns <- rep(1:4, c(10, 15, 20, 25))
  x <- planted_blocks(rbind(c(9, 1, 1, 5), c(1, 9, 1, 5), c(1, 1, 9, 1)), rows, columns)
  fit <- tri_nmf(x, c(3, 4))
  same_groups(clusters(fit, of = "features"), rows)
  same_groups(clusters(fit), columns)
  expect_close(crossprod(fit$w), diag(3), 1e-14)
  expect_close(tcrossprod(fit$h), diag(4), 1e-14)
  expect_true(all(rowSums(fit$w > 0) == 1) && all(colSums(fit$h > 0) == 1))
  expect_close(fit$s, crossprod(fit$w, x) %*% t(fit$h), 1e-3)
  expect_close(predict(fit, x), coef(fit), 1e-12)

  by_rows <- tri_nmf(x, c(3, 4), samples = "rows")
  same_groups(clusters(by_rows), rows)
  expect_close(fitted(by_rows), fitted(fit), 1e-3)
  expect_close(predict(by_rows, x), coef(by_rows), 1e-12)
  expect_close(fitted(tri_nmf(x, c(3, 4), init = fit)), fitted(fit), 1e-3)
  expect_output(print(summary(by_rows)), "rank 3 x 4")
})

test_that("symmetric NMF finds the communities of a graph, and overlapping ones exactly", {
  withr::local_seed(1)
  groups <- rep(1:4, c(30, 40, 50, 60))
  fit <- symmetric_nmf(Matrix::Matrix(planted_graph(groups, 0.5, 0.05), sparse = TRUE), 4)
  same_groups(clusters(fit), groups)
  expect_identical(fit$w, t(fit$h))

  h <- planted_factors(5, 30, 3)$h
  fit <- symmetric_nmf(crossprod(h), 3, control = fit_control(tol = 1e-7))
  expect_lt(fit$relative_error, 1e-6)
  expect_gt(min(match_components(fit$w, t(h))$similarity), 1 - 1e-6)
})

test_that("binary NMF finds planted blocks under noise", {
  withr::local_seed(1)
  blocks <- diag(4)[rep(1:4, c(12, 15, 18, 21)), ] %*% matrix(stats::rbinom(4 * 80, 1, 0.4), 4)
  fit <- binary_nmf(xor(blocks, stats::runif(length(blocks)) < 0.05), 4)
  expect_identical(fitted(fit), blocks)
})

test_that("no single flip improves a binary fit, and each sample has its best bits", {
  withr::local_seed(1)
  patterns <- t(as.matrix(expand.grid(rep(list(0:1), 5))))
  for (density in c(0.2, 0.5, 0.8)) {
    x <- matrix(stats::rbinom(14 * 17, 1, density), 14)
    fit <- binary_nmf(x, 5)
    expect_true(all(c(fit$w, fit$h) %in% 0:1))
    flipped <- function(bits, at) replace(bits, at, 1 - bits[at])
    errors <- c(
      vapply(seq_along(fit$w), function(at) squared_error(x, flipped(fit$w, at), fit$h), 0),
      vapply(seq_along(fit$h), function(at) squared_error(x, fit$w, flipped(fit$h, at)), 0)
    )
    expect_gte(min(errors), fit$objective)
    best <- apply(x, 2, function(column) min(colSums((column - fit$w %*% patterns)^2)))
    expect_identical(sum(best), fit$objective)
    expect_identical(predict(fit, x), coef(fit))
  }
})

test_that("on noisy, overlapping data each model ends below its start", {
  withr::local_seed(1)
  x <- simulate_matrix(c(40, 50), 5, noise = 0.5, family = "poisson", sparsity = 0.3)$x
  h <- diag(5)[, sample(5, 50, replace = TRUE)]
  w <- diag(5)[sample(5, 40, replace = TRUE), ]
  orthonormal <- list(w = unit_columns(w), h = t(unit_columns(t(h))))
  means <- x %*% t(h / rowSums(h))
  core <- crossprod(orthonormal$w, x) %*% t(orthonormal$h)
  gram <- crossprod(x)
  same <- crossprod(h)
  bits <- (x > stats::median(x)) + 0
  cases <- list(
    list(convex_nmf, x, list(h = h), squared_error(x, means, h)),
    list(orthogonal_nmf, x, list(h = h), squared_error(x, means, h)),
    list(tri_nmf, x, list(w = w, h = h), squared_error(x, orthonormal$w %*% core, orthonormal$h)),
    list(symmetric_nmf, gram, list(h = h), sum(gram^2) - sum(gram * same)^2 / sum(same)),
    list(binary_nmf, bits, list(w = w, h = h), squared_error(bits, w, h))
  )
  for (case in cases) {
    fit <- case[[1]](case[[2]], 5, init = case[[3]])
    expect_lt(fit$objective, 0.9 * case[[4]])
    expect_lte(max(diff(fit$trace$objective)), 1e-12 * case[[4]])
    for (init in c("auto", "random", "nndsvd", "kmeans", "ica", "genetic")) {
      expect_lt(case[[1]](case[[2]], 5, init = init)$objective, 0.9 * case[[4]], label = init)
    }
  }
})

test_that("the k-means identities hold for normalised indicators", {
  withr::local_seed(1)
  x <- planted_counts()
  means <- stats::kmeans(t(x), 3, nstart = 5)
  h <- t(unit_columns(diag(3)[means$cluster, ]))
  gram <- crossprod(x)
  captured <- sum(diag(h %*% gram %*% t(h)))
  expect_close(sum(x^2) - captured, means$tot.withinss, 1e-12)
  expect_close(squared_error(x, x %*% t(h), h), means$tot.withinss, 1e-12)
  expect_close(squared_error(gram, t(h), h), sum(gram^2) - 2 * captured + 3, 1e-12)

  # Scores that may differ within a cluster can only do better.
  expect_lt(orthogonal_nmf(x, 3, init = list(h = h))$objective, means$tot.withinss)
})

test_that("orthogonal NMF is not k-means", {
  withr::local_seed(1)
  x <- cbind(c(1, 0), c(10, 0), c(0, 1), c(0, 10))
  fit <- orthogonal_nmf(x, 2)
  expect_equal(fit$objective, 0)
  same_groups(clusters(fit), c(1, 1, 2, 2))
  means <- stats::kmeans(t(x), 2, nstart = 20)
  expect_equal(means$tot.withinss, 184 / 3)
  expect_identical(sort(means$size), c(1L, 3L))
})

test_that("convex and symmetric NMF need no columns x columns matrix", {
  withr::local_seed(1)
  size <- 2e5 # whose square would take 320 GB
  ring <- Matrix::sparseMatrix(seq_len(size - 1), 2:size, x = 1, symmetric = TRUE)
  once <- fit_control(tol = 0, max_iter = 1)
  expect_lt(symmetric_nmf(ring, 2, control = once)$relative_error, 1)
  expect_lt(convex_nmf(matrix(stats::runif(3 * size), 3), 2, control = once)$relative_error, 0.5)
})

test_that("data of the wrong form is refused by name", {
  x <- planted_counts()
  expect_refusal(symmetric_nmf(x, 2), "`x` must be square, not 21 x 18")
  expect_refusal(symmetric_nmf(x[1:18, ], 2), "`x` must be symmetric")
  expect_refusal(binary_nmf(replace(diag(3), 2, 0.5), 2), "`x` must hold only 0 and 1, .* 0.5")
  expect_refusal(predict(binary_nmf(diag(3), 2), 2 * diag(3)), "`newdata` must hold only 0 and 1")
  expect_refusal(predict(orthogonal_nmf(x, 2), with_gaps(x)), "`newdata` must be complete")
  saving <- fit_control(checkpoint = withr::local_tempfile())
  expect_refusal(convex_nmf(x, 2, control = saving), "`checkpoint` can be used only")
  expect_refusal(tri_nmf(x, c(2, 2, 2)), "`rank` must")
  expect_refusal(convex_nmf(x, c(2, 2)), "`rank` must")
  expect_refusal(tri_nmf(x, c(2, 3), init = list(h = matrix(1, 2, 18))), "must have 3 components")
})
