# Builds the tarball and runs R CMD check --as-cran on it, in the given folder or a temporary one.
# It fails on any note, warning or error, but leaves out the checks that need the network.
source("tools/setup.R")
use_project_library()
install_missing(requirements(c("Imports", "LinkingTo", "Suggests")))

package <- getwd()
setwd(c(commandArgs(trailingOnly = TRUE), tempdir())[1])
Sys.setenv(`_R_CHECK_CRAN_INCOMING_REMOTE_` = "false", `_R_CHECK_SYSTEM_CLOCK_` = "false")
if (tools::Rcmd(c("build", shQuote(package))) != 0) quit(status = 1)
tools::Rcmd(c("check", "--as-cran", "--no-manual", Sys.glob("nonneg_*.tar.gz")))
quit(status = !"Status: OK" %in% readLines("nonneg.Rcheck/00check.log"))
