# Matrices as people hold them. test-contract.R takes the common forms through every model.

x <- planted_counts(12, 12)
factors <- function(x, ...) {
  lapply(nmf(x, 2, samples = "columns", control = exactly(3), ...)[c("w", "h")], unname)
}

test_that("every kind of Matrix is read as the matrix that it stands for", {
  sparse <- as_sparse(unname(x))
  unit_triangle <- Matrix::triu(sparse, 1)
  unit_triangle@diag <- "U"
  general <- list(
    sparse, sparse > 20, methods::as(sparse, "nMatrix"), Matrix::forceSymmetric(sparse),
    Matrix::tril(sparse), unit_triangle
  )
  forms <- c(
    general, lapply(general, methods::as, "TsparseMatrix"),
    lapply(general, methods::as, "denseMatrix"),
    Matrix::Diagonal(x = 1:5), Matrix::pack(methods::as(general[[4]], "denseMatrix")),
    methods::as(c(2L, 1L, 2L, 3L), "indMatrix"),
    Matrix::spMatrix(2, 2, c(1, 1, 2), c(1, 1, 2), c(1, 2, 5)) # repeated triplets add up
  )
  for (form in forms) {
    read <- as_numeric_matrix(form)
    expect_identical(is_sparse(read), methods::is(form, "sparseMatrix"))
    expect_equal(as.matrix(read), as.matrix(form) + 0, ignore_attr = TRUE)
    expect_true(is.finite(nmf(form, 1)$objective))
  }
})

test_that("data frames of any numeric columns, time series and cross-tabulations are matrices", {
  frame <- as.data.frame(x)
  frame[1:2] <- list(as.integer(x[, 1]), I(x[, 2]))
  nested <- data.frame(x[, 1:3], rest = I(x[, -(1:3)]))
  tibble <- structure(frame, class = c("tbl_df", "tbl", "data.frame"))
  crossed <- stats::xtabs(Freq ~ ., as.data.frame.table(x))
  for (form in list(frame, nested, tibble, stats::ts(x), crossed)) {
    expect_identical(factors(form), factors(x))
  }
  expect_refusal(nmf(data.frame(x, day = as.Date("2020-01-01")), 2), "\"day\"")
  expect_refusal(nmf(data.frame(x, code = factor(1)), 2), "\"code\"")
})

test_that("the order of the rows and columns does not matter", {
  withr::local_seed(1)
  x <- planted_counts(40, 30)
  shuffled <- x[sample(40), sample(30)]
  for (model in list(nmf, snmf)) {
    fits <- lapply(list(x, shuffled), function(x) withr::with_seed(1, model(x, 5)))
    expect_close(fitted(fits[[2]])[rownames(x), colnames(x)], fitted(fits[[1]]), 1e-4)
  }
})

test_that("an entry of weight 0 has no effect, whatever it holds", {
  entries <- as_entries(x)
  weights <- seq_along(entries$value) %% 5
  expected <- factors(entries, weights = weights)
  entries$value[weights == 0] <- Inf
  expect_identical(factors(entries, weights = weights), expected)
  flags <- weights > 0
  expect_identical(factors(entries, weights = flags), factors(entries, weights = flags + 0))
  expect_refusal(nmf(x, 2, weights = 1e300 + x), "`weights` must be rescaled")
})
