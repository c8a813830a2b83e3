# Installs what is missing and the package, then runs the tests.
# An argument picks test files by name: Rscript tools/test.R contract
source("tools/setup.R")
set_up(c("testthat", "withr", "mlbench", "slam", "generics", "ggplot2", "tm"))

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = c(commandArgs(trailingOnly = TRUE), ".")[1],
  package = "nonneg", load_package = "installed", reporter = "check", stop_on_failure = FALSE
))
failed <- sum(results$failed, results$error, results$warning)
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(results$passed), failed, sum(results$skipped)))
quit(status = failed > 0)
