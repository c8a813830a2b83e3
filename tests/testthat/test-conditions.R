x <- planted_counts()
fit <- nmf(x, 2)

# The text alone, since the form in which testthat records a condition varies with its version.
show_messages <- function(calls) {
  for (call in as.list(substitute(calls))[-1]) {
    text <- tryCatch(eval(call), nonneg_error = conditionMessage, nonneg_warning = conditionMessage)
    writeLines(text)
  }
}

test_that("errors in the data say what is wrong", {
  expect_snapshot(show_messages({
    nmf(iris, 2)
    nmf(letters, 2)
    nmf(Titanic, 2)
    nmf(x[0, ], 1)
    nmf(replace(x, 1, -Inf), 2)
    nmf(x - 1, 2, loss = "kl")
    nmf(x, 2, loss = "is")
    nmf(x, 2, weights = -x)
    nmf(x, 2, weights = x[-1, ])
    plsi(with_gaps(x), 2)
  }))
})

test_that("errors in the settings say what is wrong", {
  expect_snapshot(show_messages({
    nmf(x)
    nmf(x, 2.5)
    nmf(x, 19)
    nmf(x, 2:3)
    nmf(x, 2, loss = "KL")
    snmf(x, 2, loss = "kl")
    nmf(x, 2, samples = "cols")
    nmf(x, 2, ridge = -1)
    nmf(x, 2, penalty = 0.1)
    nmf(x, 2, control = list(tol = 0))
    nmf(x, 3, init = fit)
    nmf(x, 1, fixed = fit["w"])
    nmf(x, 2, fixed = fit["h"])
    nmf(x, 1, loss = "kl", fixed = list(w = x[, 1]))
    elastic_net(on = "w")
    loss_lp(0)
    loss_beta(5)
  }))
})

test_that("errors after a fit say what is wrong", {
  expect_snapshot(show_messages({
    predict(fit)
    predict(fit, x[-(1:7), ])
    predict(fit, unname(t(x)))
    predict(fit, new_data = x)
    residuals(fit)
    fitted(fit, at = cbind(22, 1))
    perplexity(fit, x)
    perplexity(plsi(x, 2), x / 2)
  }))
})

test_that("warnings say what to do", {
  expect_snapshot(show_messages({
    nmf(x - 90, 2)
    nmf(x, 3, init = "random", control = fit_control(max_iter = 2))
    nmf(rbind(x, NA), 2)
  }))
})

test_that("names in messages stay text", {
  odd <- data.frame(1:3, "a", check.names = FALSE)
  names(odd) <- c("a", "{stop()} %s")
  expect_error(nmf(odd, 1), "\"{stop()} %s\"", fixed = TRUE, class = "nonneg_error")
})
