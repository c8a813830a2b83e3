# Fits that earlier versions saved. If one fails here, mend the package and keep the file.

paths <- dir(test_path("fixtures", "fits"), full.names = TRUE)
names(paths) <- sub("[.]rds$", "", basename(paths))

test_that("every class has a saved fit, from tools/save-fits.R", {
  expect_identical(setdiff(names(saved_fit_recipes()), names(paths)), character())
})

for (name in names(paths)) {
  test_that(paste("a saved fit still prints, plots and predicts:", name), {
    saved <- readRDS(paths[[name]])
    withr::local_pdf(NULL)
    expect_output(print(saved$fit), "rank")
    expect_output(print(summary(saved$fit, saved$x)), "rank")
    expect_silent(plot(saved$fit))
    expect_equal(saved_fit_results(saved), saved$results, tolerance = 1e-4)
  })
}
