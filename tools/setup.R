# The set-up that the other scripts share. Nothing here needs root: what is missing goes into
# .library, inside the checkout. Run the scripts from the top of the checkout.

use_project_library <- function() {
  dir.create(".library", showWarnings = FALSE)
  .libPaths(c(normalizePath(".library"), .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
}

# The packages in the given fields of DESCRIPTION, as their least versions, by name.
requirements <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  least <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")
  stats::setNames(least, sub("[ (].*", "", entries))
}

unmet <- function(wanted) {
  met <- vapply(names(wanted), function(name) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= wanted[[name]]
  }, NA)
  names(wanted)[!met]
}

install_missing <- function(wanted) {
  if (length(unmet(wanted)) == 0) return(invisible())
  repositories <- getOption("repos")
  if (length(repositories) == 0 || "@CRAN@" %in% repositories) utils::chooseCRANmirror(ind = 1)
  utils::install.packages(unmet(wanted))
  if (length(unmet(wanted)) > 0) stop("Could not install ", toString(unmet(wanted)), call. = FALSE)
}

# Installs the package, what it needs, and the named packages from its Suggests.
set_up <- function(suggested = character()) {
  use_project_library()
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = paste0("-j", min(4, parallel::detectCores(), na.rm = TRUE)))
  }
  install_missing(c(requirements(c("Imports", "LinkingTo")), requirements("Suggests")[suggested]))
  status <- tools::Rcmd(c("INSTALL", "--library=.library", "."))
  if (status != 0) stop("Could not install nonneg", call. = FALSE)
}
