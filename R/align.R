# Matching the rows or columns of one object to those of another.

# Where each of `count` wanted items is among `available`, or NULL if they are in place already.
# Names decide when both sides have them; spare named items are then left out.
match_items <- function(wanted, count, available, available_count, name, noun) {
  if (is.null(wanted) || is.null(available) || identical(wanted, available)) {
    if (available_count != count) {
      found <- format_count(available_count)
      abort("`%s` must have %s, not %s.", name, count_of(count, noun), found)
    }
    return(NULL)
  }
  positions <- match(wanted, available)
  if (anyNA(positions)) {
    absent <- unique(wanted[is.na(positions)])
    abort("`%s` lacks %s: %s.", name, count_of(length(absent), noun), list_text(absent))
  }
  repeated <- c(wanted[duplicated(wanted)], intersect(available[duplicated(available)], wanted))
  if (length(repeated) > 0) {
    abort(
      "The %ss of `%s` cannot be matched by name, because of duplicates: %s.",
      noun, name, list_text(unique(repeated))
    )
  }
  positions
}

# `x` with the wanted items along one mode, in their order.
align <- function(x, mode, wanted, count, name, noun) {
  positions <- match_items(wanted, count, dimnames(x)[[mode]], dim(x)[mode], name, noun)
  if (is.null(positions)) x else take(x, mode, positions)
}

# A matrix with the rows and columns of another, which has these dimensions and names.
align_matrix <- function(x, dim, dimnames, name) {
  x <- align(x, 1, dimnames[[1]], dim[1], name, "row")
  align(x, 2, dimnames[[2]], dim[2], name, "column")
}

# Some rows (mode 1), columns (mode 2) or slices of a later mode, each at most once.
take <- function(x, mode, positions) {
  if (is.array(x) && !is.matrix(x)) {
    subscripts <- replace(lapply(dim(x), seq_len), mode, list(positions))
    return(do.call(`[`, c(list(x), subscripts, drop = FALSE)))
  }
  if (!is_entries(x)) {
    return(if (mode == 1) x[positions, , drop = FALSE] else x[, positions, drop = FALSE])
  }
  x$index[, mode] <- match(x$index[, mode], positions)
  kept <- !is.na(x$index[, mode])
  x$axes[[mode]] <- x$axes[[mode]][positions]
  new_entries(x$index[kept, , drop = FALSE], x$value[kept], x$axes)
}
