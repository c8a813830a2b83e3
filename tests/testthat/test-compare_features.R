set.seed(1)
x <- pmax(planted_parts(rank = 4, noise = 0.1)$x, 0)
comparison <- compare_features(x, 4)
measure <- function(name) stats::setNames(comparison$table[[name]], comparison$table$method)

test_that("each error is that of the factors, and the SVD's is the least", {
  errors <- unlist(Map(
    function(basis, scores) norm(x - tcrossprod(basis, scores), "F") / norm(x, "F"),
    comparison$basis, comparison$scores
  ))
  expect_equal(measure("error"), errors)
  squares <- svd(x)$d^2
  expect_equal(errors[["SVD"]], sqrt(sum(squares[-(1:4)]) / sum(squares)))
  expect_equal(names(sort(errors))[c(1, 2, 4)], c("SVD", "NMF", "k-means"))
})

test_that("the other measures follow their definitions", {
  shares <- prop.table(svd(x)$d[1:4]^2)
  expect_equal(measure("evenness")[["SVD"]], -sum(shares * log(shares)) / log(4))
  expect_equal(measure("orthogonality")[["SVD"]], 1)
  basis <- comparison$basis$NMF
  expect_equal(measure("orthogonality")[["NMF"]], 1 - (sum(crossprod(basis)) - 4) / 12)
  expect_equal(measure("sparsity")[["NMF"]], mean((sqrt(40) - colSums(basis)) / (sqrt(40) - 1)))
  expect_equal(names(which(measure("negative") > 0)), "SVD")
})

test_that("k-means is as good as that of stats", {
  within <- kmeans(t(x), 4, nstart = 20)$tot.withinss
  expect_equal(measure("error")[["k-means"]], sqrt(within / sum(x^2)))
})

test_that("the form and the units of the data do not matter", {
  for (other in list(as.data.frame(t(x)), Matrix::Matrix(x, sparse = TRUE), 1e80 * x)) {
    found <- compare_features(other, 4)
    expect_equal(found$table, comparison$table, tolerance = 1e-3)
    expect_equal(rownames(found$basis$SVD), rownames(x))
  }
})

test_that("it prints and plots, at rank 1 and on zeros too", {
  expect_output(print(comparison), "60 samples.*k-means")
  expect_drawn(plot(comparison), c("PLSI", "Evenness"))
  expect_drawn(plot(comparison, "basis"), c("SVD", "comp4"))
  expect_drawn(plot(comparison, shape = c(8, 5), components = 3), "k-means 3")
  expect_drawn(plot(compare_features(x, 1)), "NA")
  expect_equal(compare_features(0 * x, 2)$table$error, numeric(4))
})

test_that("data that PLSI cannot take is refused", {
  expect_error(compare_features(x - 1, 2), "non-negative", class = "nonneg_error")
  expect_error(compare_features(replace(x, 1, NA), 2), "complete", class = "nonneg_error")
  expect_error(compare_features(x), "`rank` is required", class = "nonneg_error")
})
