# What a call into C++ needs from the R process: threads, a seed, and classed errors.

process <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  process$id <- Sys.getpid()
}

# OpenMP hangs in a child that was forked after its parent had used threads.
is_forked_child <- function() {
  if (.Platform$OS.type != "unix") return(FALSE) # where parallel has no isChild()
  Sys.getpid() != process$id ||
    (isNamespaceLoaded("parallel") && utils::getFromNamespace("isChild", "parallel")())
}

resolve_threads <- function(threads = NULL) {
  if (is.null(threads)) {
    threads <- check_count(getOption("nonneg.threads", cpp_default_threads()), "nonneg.threads")
  }
  if (is_forked_child()) return(1L)
  under_check <- nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_")) ||
    !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  min(threads, if (under_check) 2L else 1024L)
}

# The one draw from R's generator that all the randomness of a call comes from.
draw_seed <- function() floor(stats::runif(1) * 2^32)

# Wraps every call of a `cpp_*()` function.
native <- function(call) {
  withCallingHandlers(call, `C++Error` = function(error) {
    if (inherits(error, "std::bad_alloc")) abort("There is not enough free memory for this call.")
    abort("%s", conditionMessage(error))
  })
}

`%||%` <- function(value, default) if (is.null(value)) default else value
