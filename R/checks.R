# Each check returns its argument in the type that C++ expects, or raises a `nonneg_error`.

check_given <- function(required, given) {
  for (name in setdiff(required, given)) abort("`%s` is required.", name)
}

is_number <- function(value) is.numeric(value) && length(value) == 1 && !is.na(value)

is_string <- function(value) is.character(value) && length(value) == 1 && !is.na(value)

check_number <- function(value, name, min = -Inf, max = Inf, finite = TRUE) {
  if (!is_number(value) || (finite && !is.finite(value))) {
    abort_argument(name, if (finite) "a finite number" else "a number", value)
  }
  if (value < min) abort_argument(name, paste("at least", format(min)), value)
  if (value > max) abort_argument(name, paste("at most", format(max)), value)
  as.double(value)
}

check_count <- function(value, name, min = 1, max = .Machine$integer.max) {
  if (!is_number(value) || value != round(value)) abort_argument(name, "a whole number", value)
  as.integer(check_number(value, name, min, max))
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) abort_argument(name, "TRUE or FALSE", value)
  isTRUE(value)
}

check_choice <- function(value, name, choices) {
  if (!is_string(value) || !value %in% choices) {
    abort_argument(name, list_text(choices, last = "or", most = Inf), value)
  }
  as.vector(value)
}

# For methods, whose generic forces `...` on them: a misspelt argument must not vanish there.
check_no_dots <- function(...) {
  if (...length() == 0) return(invisible())
  named <- setdiff(...names(), c("", NA))
  if (length(named) > 0) abort("There is no argument %s.", list_text(named, last = "or"))
  abort("There are too many unnamed arguments.")
}

# `task` starts the sentence: "A dense copy of `x`".
check_memory <- function(bytes, task) {
  if (bytes < 1e8) return(invisible())
  limit <- memory_limit()
  if (bytes > limit) {
    abort("%s needs %s of memory, but there is %s.", task, format_bytes(bytes), format_bytes(limit))
  }
}

# A Linux container that passes its own limit is killed, with no error to catch.
memory_limit <- function() {
  files <- file.path("/sys/fs/cgroup", c("memory.max", "memory/memory.limit_in_bytes"))
  container <- unlist(lapply(files[file.access(files, 4) == 0], readLines))
  machine <- if (ps::ps_is_supported()) ps::ps_system_memory()$total
  min(as.double(setdiff(container, "max")), machine, mem.maxVSize() * 2^20)
}
