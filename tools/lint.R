# Runs lintr on all R code. The package must be installed, so that lintr knows its functions.
source("tools/setup.R")
use_project_library()
library(testthat)
library(lintr)
# The helpers of the tests and the benchmarks are defined in one file and used in others.
invisible(source_test_helpers("tests/testthat", env = globalenv()))
source("inst/bench/harness.R")

files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0) {
  files <- dir(c("R", "tests", "tools", "inst", "vignettes"), "[.](R|Rmd)$",
               recursive = TRUE, full.names = TRUE)
}
lints <- parallel::mclapply(setdiff(files, "R/RcppExports.R"), lint)
for (found in lints[lengths(lints) > 0]) print(found)
quit(status = any(lengths(lints) > 0))
