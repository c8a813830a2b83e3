set.seed(1)
parts <- planted_parts()
x <- parts$x
fit <- nmf(x, 3)
cube <- simulate_tensor(c(time = 15, colour = 12, sample = 6), 2, noise = 0.02)$x
tensor <- ntf_masked(cube, 2)
results <- list(select_rank(x, 2:4), stability(x, 3, runs = 3), compare_features(pmax(x, 0), 3))

test_that("tidy() lists the entries of a factor", {
  skip_if_not_installed("generics")
  basis <- generics::tidy(fit)
  expect_equal(basis$value, fit$w[cbind(basis$feature, as.character(basis$component))])
  scores <- generics::tidy(fit, "scores")
  expect_equal(scores$value, fit$h[cbind(as.character(scores$component), scores$sample)])
  expect_equal(generics::tidy(nmf(as.data.frame(t(x)), 3)), basis, tolerance = 1e-4)
  expect_equal(sum(generics::tidy(fit, "components")$share), 1)
  expect_named(generics::tidy(tensor, "colour"), c("component", "colour", "value"))
  expect_equal(generics::tidy(tensor, "scores")$value, as.vector(coef(tensor)))
  expect_equal(vapply(results, function(result) nrow(generics::tidy(result)), 0), c(3, 3, 4))
  expect_error(generics::tidy(fit, "w"), "\"basis\"", class = "nonneg_error")
})

test_that("glance() gives rows that bind", {
  skip_if_not_installed("generics")
  rows <- rbind(generics::glance(fit), generics::glance(tensor))
  expect_equal(rows[c("model", "rank", "nobs")], data.frame(
    model = c("nmf", "ntf_masked"), rank = c(3, 2), nobs = c(60, 6)
  ))
})

test_that("augment() adds scores and clusters to the right samples", {
  skip_if_not_installed("generics")
  notes <- data.frame(group = parts$groups, row.names = colnames(x))[60:11, , drop = FALSE]
  added <- generics::augment(fit, notes)
  expect_equal(added$.comp2, unname(fit$h[2, 60:11]))
  expect_equal(added$.cluster, unname(clusters(fit)[60:11]))
  expect_equal(generics::augment(fit, x)$f2, unname(x[2, ]))
  expect_equal(generics::augment(fit, newdata = x[, 5:6])$.sample, c("s5", "s6"))
  expect_equal(generics::augment(tensor)$.cluster, unname(clusters(tensor)))
  flowers <- nmf(iris[1:4], 2)
  expect_equal(
    generics::augment(flowers, newdata = iris[51:52, ]), generics::augment(flowers, iris)[51:52, ]
  )
  expect_error(generics::augment(fit, iris), "150 samples", class = "nonneg_error")
})

test_that("autoplot() draws each kind of result", {
  skip_if_not_installed("ggplot2")
  expect_drawn(print(ggplot2::autoplot(fit)), c("comp3", "f1", "Weight"))
  expect_drawn(print(ggplot2::autoplot(tensor, mode = "time")), c("comp2", "time"))
  wide <- nmf(matrix(runif(6000), 5), 2)
  expect_drawn(print(ggplot2::autoplot(wide, "scores")), "Samples, sorted")
  expect_drawn(print(ggplot2::autoplot(fit, "convergence")), "Objective")
  Map(function(result, text) expect_drawn(print(ggplot2::autoplot(result)), text),
      results, c("Rank", "comp1", "PLSI"))
})

test_that("matrices of tm and quanteda go in the right way round", {
  skip_if_not_installed("tm")
  texts <- c(a = "cat dog cat", b = "dog cat pet", c = "tax bank tax", d = "bank loan tax")
  documents <- tm::DocumentTermMatrix(tm::VCorpus(tm::VectorSource(texts)))
  dfm <- methods::setClass(
    "dfm",
    contains = "dgCMatrix", slots = c(meta = "list"), where = new.env()
  )
  forms <- list(documents, t(documents), dfm(as_numeric_matrix(documents)))
  for (form in forms) {
    topics <- plsi(form, 2)
    expect_setequal(top_features(topics, 1)$feature, c("cat", "tax"))
    expect_equal(cluster_scores(clusters(topics), c(1, 1, 2, 2))[["accuracy"]], 1)
    expect_equal(predict(topics, form), coef(topics), tolerance = 1e-4)
    expect_equal(stability(form, 2, plsi, runs = 2)$settings$samples, 4)
    expect_equal(rownames(compare_features(form, 2)$basis$SVD), tm::Terms(documents))
  }
})
