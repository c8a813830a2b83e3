x <- planted_counts()
fit <- plsi(x, 3)

test_that("the probabilities are distributions, and give the log-likelihood", {
  expect_close(c(colSums(fit$word_topic), colSums(fit$topic_document)), rep(1, 3 + 18), 1e-12)
  expected <- sum((x * log(fit$word_topic %*% fit$topic_document))[x > 0])
  expect_close(fit$log_likelihood, expected, 1e-10)
  expect_equal(AIC(fit), -2 * expected + 2 * (3 * 20 + 18 * 2))
  expect_close(fit$objective, nmf(x, 3, "kl")$objective, 1e-12)
})

test_that("documents in rows give the same probabilities", {
  by_rows <- plsi(as.data.frame(t(x)), 3)
  expect_close(by_rows$word_topic, fit$word_topic, 1e-6)
  expect_close(by_rows$topic_document, fit$topic_document, 1e-6)
})

test_that("\"mu\" is Hofmann's EM", {
  withr::local_seed(1)
  words <- as_distributions(matrix(runif(63), 21))
  topics <- as_distributions(matrix(runif(54), 3))
  em <- plsi(x, 3, solver = "mu", init = list(w = words, h = topics), control = exactly(5))
  for (iteration in 1:5) {
    ratio <- x / (words %*% topics)
    next_words <- as_distributions(words * (ratio %*% t(topics)))
    topics <- as_distributions(topics * (t(words) %*% ratio))
    words <- next_words
  }
  expect_close(em$word_topic %*% em$topic_document, words %*% topics, 1e-10)
})

test_that("an empty document has the corpus's proportions, and an empty word no probability", {
  x[, 4] <- x[7, ] <- 0
  fit <- plsi(as_sparse(x), 3)
  expect_close(fit$topic_document[, 4], rowSums(fit$h) / sum(fit$h), 1e-12)
  expect_true(all(fit$word_topic[7, ] == 0) && is.finite(fit$log_likelihood))
})

test_that("the perplexity of one topic is that of its word frequencies", {
  held_out <- as_sparse(x[, 1:5])
  second <- withr::with_seed(1, held_out@x - rbinom(length(held_out@x), held_out@x, 0.5))
  frequencies <- proportions(rowSums(x[, -(1:5)]) + 0.1)
  expected <- exp(-sum(second * log(frequencies[held_out@i + 1])) / sum(second))
  one_topic <- plsi(x[, -(1:5)], 1)
  expect_close(withr::with_seed(1, perplexity(one_topic, held_out)), expected, 1e-8)
})

test_that("perplexity is least at the planted rank", {
  withr::local_seed(1)
  counts <- simulate_matrix(c(200, 120), 3, noise = 1.2, family = "poisson")$x
  scores <- vapply(c(1, 2, 3, 8), FUN.VALUE = 0, function(rank) {
    withr::with_seed(1, perplexity(plsi(counts[, 1:70], rank), counts[, -(1:70)]))
  })
  expect_identical(which.min(scores), 3L)
})

test_that("a new word raises the perplexity, and leaves it finite", {
  score <- function(newdata) withr::with_seed(1, perplexity(fit, newdata))
  expect_true(is.finite(score(rbind(x, new = 20))))
  expect_gt(score(rbind(x, new = 20)), score(x))
  expect_close(score(x[21:1, ]), score(x), 1e-12)
})
