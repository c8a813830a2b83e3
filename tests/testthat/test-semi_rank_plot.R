test_that("the plane is an orthogonal projection that shows the margin", {
  withr::local_seed(1)
  for (margin in c(0.3, 1e-3, 1e-10)) {
    x <- plant_margin(margin)
    result <- quiet_semi_rank(x)
    expect_equal(min(result$plane[, 1]) / result$margin, 1)
    axes <- t(x) |> sweep(1, safe_lengths(x), "/") |> svd(nu = 10, nv = 0)
    axes <- crossprod(axes$u, result$plane) / axes$d[1:10]
    expect_equal(crossprod(axes), diag(2))
  }
})

test_that("the plane shows the origin inside the hull, or on its edge", {
  withr::local_seed(2)
  inside <- semi_rank(plant_rank(12, 200, 10))
  expect_false(201 %in% grDevices::chull(rbind(inside$plane, 0)))
  on_edge <- quiet_semi_rank(plant_margin(0))
  expect_lt(abs(min(on_edge$plane[, 1])), 1e-7)
})

test_that("every kind of result draws, and leaves the layout alone", {
  withr::local_pdf(NULL)
  layout <- graphics::par("mar", "mfrow")
  cases <- list(matrix(0, 2, 2), matrix(3), rbind(c(1, 0, -2)), square_slack, iris[1:4])
  for (result in lapply(cases, semi_rank)) {
    expect_identical(expect_invisible(plot(result, main = "Title", col = "grey")), result)
    expect_true(graphics::par("usr")[1] < 0 && graphics::par("usr")[2] > 0)
  }
  expect_identical(graphics::par("mar", "mfrow"), layout)
})
