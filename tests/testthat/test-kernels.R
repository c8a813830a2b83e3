# Each set of vector kernels that this processor has, against plain R. The sizes are no multiples of
# a vector's width, and the larger are enough for single precision.

# Févotte and Idier's majorization-minimization, which at 1 and 2 is Lee and Seung's.
multiplicative_updates <- function(x, start, beta, weights, iterations) {
  exponent <- if (beta < 1) 1 / (2 - beta) else if (beta > 2) 1 / (beta - 1) else 1
  ratio <- function(x, w, h, weights) {
    y <- w %*% h
    (crossprod(w, weights * x * y^(beta - 2)) / crossprod(w, weights * y^(beta - 1)))^exponent
  }
  w <- start$w
  h <- start$h
  for (iteration in seq_len(iterations)) {
    h <- h * ratio(x, w, h, weights)
    w <- w * t(ratio(t(x), t(h), t(w), t(weights)))
  }
  w %*% h
}

test_with_each_kernel <- function(title, check) {
  sets <- cpp_instruction_sets()
  withr::defer(cpp_use_instruction_set(sets[1]))
  for (set in sets) {
    cpp_use_instruction_set(set)
    test_that(paste0(title, ": ", set), {
      withr::local_seed(1)
      check()
    })
  }
}

test_with_each_kernel("products are those of R", function() {
  for (rank in c(1, 2, 7, 16, 37)) {
    a <- matrix(rnorm(53 * rank), 53)
    b <- matrix(rnorm(19 * rank), 19)
    expect_close(cpp_reconstruct(a, b, 1), tcrossprod(a, b), 1e-14)
    expect_close(cpp_inner(a, a + 1, 1), crossprod(a, a + 1), 1e-14)
  }
})

test_with_each_kernel("\"mu\" is the multiplicative update", function() {
  for (beta in c(-1, 0, 0.5, 1, 1.5, 2, 3)) {
    x <- matrix(rpois(37 * 29, 1), 37) + (beta <= 0)
    start <- list(w = matrix(runif(37 * 5), 37), h = matrix(runif(5 * 29), 5))
    loss <- if (beta == 2) "frobenius" else loss_beta(beta)
    for (input in c("dense", "sparse", "weights")) {
      arguments <- contract_inputs[[input]](x)
      settings <- list(5, loss = loss, solver = "mu", init = start, ridge = 0, control = exactly(3))
      expected <- multiplicative_updates(x, start, beta, arguments$weights %||% x^0, 3)
      fit <- do.call(nmf, c(arguments, settings))
      expect_close(fitted(fit), expected, 1e-10, paste(beta, input))
    }
  }
})

test_with_each_kernel("single-precision steps report the objective that R finds", function() {
  x <- planted_counts(211, 173, 9)
  for (loss in list("frobenius", "kl", "is", loss_beta(1.5), "l1")) {
    for (input in c("dense", "sparse", "missing")) {
      data <- contract_inputs[[input]](x + identical(loss, "is"))$x
      fit <- function(count) withr::with_seed(1, nmf(data, 9, loss, control = exactly(count)))
      dense <- as.matrix(data)
      # A row of the trace is taken somewhere within its iteration.
      ends <- vapply(c(12, 10), function(count) naive_smoothed_objective(fit(count), dense), 0)
      estimate <- fit(13)$trace$objective[12]
      between <- estimate > 0.999 * ends[1] && estimate < 1.001 * ends[2]
      expect_true(between, label = paste(format(loss)[1], input))
    }
  }
})

test_with_each_kernel("the scores of predict() are optimal", function() {
  x <- planted_counts(67, 35, 11)
  for (loss in c("frobenius", "kl", "l1")) {
    for (input in c("dense", "sparse", "missing")) {
      data <- contract_inputs[[input]](x)$x
      fit <- nmf(data, 11, loss, ridge = 0, control = exactly(5))
      fit$h <- predict(fit, data)
      expect_lt(kkt_gap(fit, as.matrix(data), factors = "h"), 1e-3, label = paste(loss, input))
    }
  }
})
