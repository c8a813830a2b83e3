# The modes of a tensor, which users address by name or by number.

# The names that the modes have, with "mode 2" and so on for those that have none.
mode_names <- function(dimnames, order) {
  given <- names(dimnames) %||% character(order)
  ifelse(is.na(given) | given == "", paste("mode", seq_len(order)), given)
}

check_modes <- function(modes, name) {
  numbers <- is.numeric(modes) && isTRUE(all(modes >= 1 & modes == round(modes)))
  if (length(modes) == 0 || anyNA(modes) || !(numbers || is.character(modes))) {
    abort_argument(name, "the names or the numbers of modes", modes)
  }
  if (anyDuplicated(modes)) abort("`%s` has mode %s twice.", name, modes[duplicated(modes)][1])
  as.vector(modes)
}

# The numbers of `modes` among those called `available`. Text such as "2" is a number, unless a mode
# has that name.
match_modes <- function(modes, available, name) {
  modes <- check_modes(modes, name)
  found <- if (is.character(modes)) match(modes, available) else rep(NA, length(modes))
  found[is.na(found)] <- match(modes[is.na(found)], seq_along(available))
  if (anyNA(found)) {
    abort(
      "`%s` asks for mode %s, but the modes are %s.",
      name, describe(modes[is.na(found)][1]), list_text(available, most = Inf)
    )
  }
  ambiguous <- intersect(modes, available[duplicated(available)])
  if (length(ambiguous) > 0) {
    abort("Several modes are called %s: give `%s` by number.", list_text(ambiguous), name)
  }
  check_modes(as.integer(found), name)
}

# One value for each mode, from one for all, one for each in order, or some by name.
spread_by_mode <- function(values, available, name, others) {
  result <- stats::setNames(rep(others, length(available)), available)
  if (!is.null(names(values))) {
    result[match_modes(names(values), available, name)] <- values
  } else if (length(values) %in% c(1, length(available))) {
    result[] <- values
  } else {
    abort(
      "`%s` must be named by mode, or have 1 or %s values, not %s.",
      name, length(available), length(values)
    )
  }
  result
}

# site "A"; or day 3 to 7. A side of a box, or a set of slices.
side_text <- function(mode, indices, labels) {
  text <- if (is.null(labels)) as.character(indices) else quote_text(labels[indices])
  last <- length(text)
  if (last > 2 && all(diff(indices) == 1)) {
    text <- paste(text[1], "to", text[last])
  } else if (last > 5) {
    text <- sprintf("%s and %s more", toString(text[1:5]), format_count(last - 5))
  }
  paste0(mode, if (is.null(labels)) " at " else " ", toString(text))
}
