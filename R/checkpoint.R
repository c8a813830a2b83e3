# The file of fit_control(checkpoint =).

check_checkpoint <- function(path) {
  if (!is_string(path) || !nzchar(path)) abort_argument("checkpoint", "the path of a file", path)
  if (dir.exists(path) || !dir.exists(dirname(path)) || file.access(dirname(path), 2) != 0) {
    abort_argument("checkpoint", "a file in a directory that exists and can be written to", path)
  }
  as.vector(path)
}

# What C++ calls with the result so far, or NULL.
checkpoint_saver <- function(job) {
  path <- job$order$control$checkpoint
  if (is.null(path)) return(NULL)
  if (job$order$solver$name == "pg") abort("`checkpoint` cannot be used with `solver = \"pg\"`.")
  function(result) write_checkpoint(new_matrix_fit(result, job), path)
}

# Renaming is atomic, so the file is always a whole fit. A full disk must not cost the run.
write_checkpoint <- function(fit, path) {
  force(fit)
  draft <- tempfile(basename(path), dirname(path), ".part")
  on.exit(unlink(draft))
  failure <- tryCatch(
    {
      saveRDS(fit, draft, compress = FALSE)
      file.rename(draft, path)
      NULL
    },
    warning = conditionMessage, error = conditionMessage
  )
  if (!is.null(failure)) {
    warn(
      "Could not write the checkpoint %s: %s", quote_text(path), failure,
      class = "nonneg_checkpoint"
    )
  }
}
