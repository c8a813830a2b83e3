test_that("both methods find planted groups, whichever way the samples lie", {
  set.seed(1)
  data <- planted_parts()
  for (fit in list(nmf(data$x, 3), nmf(as.data.frame(t(data$x)), 3), snmf(data$x, 3))) {
    for (method in c("max", "kmeans")) {
      found <- clusters(fit, method = method)
      expect_named(found, colnames(data$x))
      expect_equal(cluster_scores(found, data$groups), c(accuracy = 1, nmi = 1, ari = 1))
    }
    expect_equal(cluster_scores(clusters(fit, "features"), rep_len(1:3, 40))[["ari"]], 1)
  }
})

test_that("clusters do not depend on how known components were scaled", {
  set.seed(2)
  data <- planted_parts()
  fit <- nmf(data$x, 3, fixed = list(w = data$w %*% diag(c(1e-3, 1, 1e3))))
  expect_equal(as.integer(clusters(fit)), data$groups)
})

test_that("an empty sample has no cluster, and k is checked", {
  set.seed(3)
  x <- planted_parts()$x
  x[, 2] <- 0
  fit <- nmf(x, 3)
  expect_equal(which(is.na(clusters(fit))), c(s2 = 2))
  expect_equal(which(is.na(clusters(fit, method = "kmeans", k = 5))), c(s2 = 2))
  expect_equal(nlevels(clusters(fit, method = "kmeans", k = 5)), 5)
  expect_equal(as.vector(table(clusters(nmf(x, 1), method = "kmeans"))), 59)
  expect_error(clusters(fit, k = 2), "kmeans", class = "nonneg_error")
  expect_error(clusters(fit, method = "kmeans", k = 60), "at most", class = "nonneg_error")
  expect_error(clusters(x), "`fit` must be a fit", class = "nonneg_error")
})

test_that("the scores agree with their definitions", {
  set.seed(4)
  orders <- as.matrix(expand.grid(1:4, 1:4, 1:4))
  orders <- orders[apply(orders, 1, anyDuplicated) == 0, ]
  for (trial in 1:5) {
    a <- sample(3, 50, TRUE)
    b <- ifelse(runif(50) < 0.5, a, sample(4, 50, TRUE))
    p <- table(a, b) / 50
    information <- sum(p * log(p / outer(rowSums(p), colSums(p))), na.rm = TRUE)
    entropies <- -sum(rowSums(p) * log(rowSums(p)), colSums(p) * log(colSums(p)))
    n <- table(as.vector(dist(a) == 0), as.vector(dist(b) == 0))
    rand <- 2 * det(unclass(n)) / (sum(n[1, ]) * sum(n[, 2]) + sum(n[, 1]) * sum(n[2, ]))
    expect_equal(cluster_scores(letters[a], factor(b)), c(
      accuracy = max(apply(orders, 1, function(to) mean(to[a] == b))),
      nmi = 2 * information / entropies, ari = rand
    ))
  }
})

test_that("labels are matched by name, and a missing prediction is wrong", {
  expect_equal(cluster_scores(c(a = 1, b = 1, c = 2), c(c = "x", a = "y", b = "y"))[["ari"]], 1)
  expect_equal(cluster_scores(c(1, 1, NA, NA, 2), c(1, 1, 2, 2, NA))[["accuracy"]], 0.5)
  expect_equal(cluster_scores(c(1, 1), c(2, 2)), c(accuracy = 1, nmi = 1, ari = 1))
  expect_equal(cluster_scores(rep(1:2, 1e5), rep(1:2, 1e5))[["ari"]], 1)
  expect_error(cluster_scores(1:3, 1:2), "3 labels", class = "nonneg_error")
})

test_that("k-means finds the groups of many samples, and a rare one if it must", {
  set.seed(1)
  parts <- planted_parts(features = 12, samples = 5000)
  found <- clusters(nmf(parts$x, 3), method = "kmeans")
  expect_equal(cluster_scores(found, parts$groups)[["accuracy"]], 1)
  rare <- diag(2)[c(rep(1, 1e5), 2), ]
  expect_equal(tabulate(kmeans_clusters(rare, 2)), c(1e5, 1))
})
