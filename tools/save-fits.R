# Saves a small fit of each class that has none yet, for tests/testthat/test-saved-fits.R.
# It never overwrites one: a saved fit stands for those that users keep from earlier versions.
source("tools/setup.R")
use_project_library()
library(testthat)
helpers <- new.env(parent = asNamespace("nonneg"))
invisible(source_test_helpers("tests/testthat", env = helpers))

recipes <- helpers$saved_fit_recipes()
for (name in names(recipes)) {
  path <- file.path("tests/testthat/fixtures/fits", paste0(name, ".rds"))
  if (file.exists(path)) next
  set.seed(1)
  saved <- recipes[[name]]()
  saved$results <- helpers$saved_fit_results(saved)
  saveRDS(saved, path, compress = "xz")
  cat("Saved", path, "\n")
}
