# R looks at its time limit where it looks for Ctrl-C, and leaves by the same long jump.
with_time_limit <- function(seconds, code) {
  withr::local_language("en")
  on.exit(setTimeLimit(), add = TRUE, after = FALSE)
  setTimeLimit(elapsed = seconds, transient = TRUE)
  code
}

in_new_process <- function(f, ...) {
  cluster <- parallel::makePSOCKcluster(1)
  on.exit(parallel::stopCluster(cluster))
  parallel::clusterCall(cluster, eval, call(".libPaths", .libPaths()))
  parallel::clusterCall(cluster, f, ...)[[1]]
}

without_environment <- function(f) {
  environment(f) <- baseenv()
  f
}
