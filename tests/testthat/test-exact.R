routines <- list(semi_rank = semi_rank, wedderburn = wedderburn, nonneg_rank = nonneg_rank)

for (name in names(routines)) {
  routine <- routines[[name]]

  test_that(paste(name, "takes a matrix in any form, and keeps its names"), {
    x <- square_slack
    dimnames(x) <- list(letters[1:4], LETTERS[1:4])
    result <- routine(x)
    expect_equal(result$w %*% result$h, x)
    forms <- list(x > 0, as.table(x), Matrix::Matrix(x, sparse = TRUE), Matrix::Matrix(x))
    for (form in forms) expect_identical(routine(form), result)
  })

  test_that(paste(name, "gives a zero matrix rank 0"), {
    result <- routine(matrix(0, 2, 3))
    expect_identical(result$rank, 0L)
    expect_identical(result$w %*% result$h, matrix(0, 2, 3))
    expect_output(print(result), "0")
  })

  test_that(paste(name, "refuses what it cannot factor"), {
    refuses <- function(x, message) expect_error(routine(x), message, class = "nonneg_error")
    refuses(rbind(1:2, c(NA, 1)), "`x\\[2, 1\\]` is NA")
    refuses(rbind(c(1, -Inf)), "`x\\[1, 2\\]` is -Inf")
    refuses(Matrix::sparseMatrix(2, 2, x = NaN), "is NaN")
    refuses(matrix("1"), "numeric matrix")
    refuses(iris, "Species")
    refuses(Matrix::sparseMatrix(1, 1, x = 1, dims = c(2e6, 1e6)), "2,000,000 x 1,000,000.*128 TB")
  })
}

test_that("factors that overflow are refused", {
  expect_error(semi_rank(matrix(1.7e308, 4, 4)), "overflow", class = "nonneg_error")
})
