# Installs what is missing and the package, then runs the tests.
# An argument picks test files by name: Rscript tools/test.R contract
source("tools/setup.R")
# The tests of data on disk run only where Bioconductor's HDF5Array is installed.
set_up(c("testthat", "withr", "mlbench", "slam", "generics", "ggplot2", "tm"))

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = c(commandArgs(trailingOnly = TRUE), ".")[1],
  package = "nonneg", load_package = "installed", reporter = "check", stop_on_failure = FALSE
))
failed <- sum(results$failed, results$error, results$warning)
cat(sum(results$passed), "passed,", failed, "failed,", sum(results$skipped), "skipped\n")
quit(status = failed > 0)
