#' A tensor from a long data frame
#'
#' Turns a table with one row for each reading into a tensor that stores only its observed entries.
#' Cells with no row, or with an `NA` value, are missing, not zero.
#'
#' Each mode has one level for each distinct value of its column. Numbers, dates and times are put
#' in increasing order, a factor in the order of its levels, and text in natural order (`"site2"`
#' before `"site10"`), so the order of the rows does not matter. To keep a level that has no
#' reading, such as a day lost at every site, give it a row with an `NA` value or make the column a
#' factor.
#'
#' @param data A data frame.
#' @param formula Column names, as in `value ~ site + day + hour`: the numeric readings on the left
#'   and two or more modes on the right. `value ~ .` takes all the other columns. Nothing in it is
#'   evaluated.
#' @param combine What to do with several readings of one cell: `NULL` refuses them; `"mean"`,
#'   `"sum"`, or a function from a numeric vector to one number combines them.
#'
#' @return A list of class `nonneg_entries`, with methods for [dim()], [dimnames()], [as.array()]
#'   and [as.data.frame()]:
#' * `index`: an integer matrix of coordinates, with a row for each observed entry and a column for
#'   each mode, in the order in which an array stores its cells.
#' * `value`: the readings.
#' * `dim`, `dimnames`: as for an array.
#' * `axes`: the levels of each mode in their own type (numbers, dates).
#' @examples
#' chicks <- as_tensor(ChickWeight, weight ~ Chick + Time)
#' chicks
#' as.array(chicks)[1:3, ]
#'
#' as_tensor(warpbreaks, breaks ~ wool + tension, combine = "mean")
#' @export
as_tensor <- function(data, formula, combine = NULL) {
  if (!is.data.frame(data)) abort_argument("data", "a data frame", data)
  if (missing(formula)) abort("`formula` is required, as in `value ~ site + day + hour`.")
  if (!is.null(combine) && !is.function(combine)) {
    check_choice(combine, "combine", c("mean", "sum"))
  }
  columns <- formula_columns(formula, names(data))
  if (nrow(data) == 0) abort("`data` must have at least one row.")
  value <- reading_column(data[[columns$value]], columns$value)
  modes <- stats::setNames(nm = columns$modes)
  axes <- lapply(modes, function(mode) column_axis(data[[mode]], mode))
  codes <- lapply(modes, function(mode) axis_codes(data[[mode]], axes[[mode]]))

  rows <- do.call(order, c(rev(unname(codes)), list(method = "radix")))
  if (anyNA(value)) rows <- rows[!is.na(value)[rows]]
  index <- matrix(0L, length(rows), length(modes), dimnames = list(NULL, columns$modes))
  for (mode in seq_along(modes)) index[, mode] <- codes[[mode]][rows]
  combine_repeats(new_entries(index, value[rows], axes), combine)
}

new_entries <- function(index, value, axes) {
  structure(
    list(
      index = index, value = value, dim = lengths(axes, use.names = FALSE),
      dimnames = lapply(axes, axis_labels), axes = axes
    ),
    class = "nonneg_entries"
  )
}

is_entries <- function(x) inherits(x, "nonneg_entries")

# C++ reads the coordinates unchecked, and the list is open to editing.
check_entries <- function(x, name = "x") {
  shaped <- is.integer(x$index) && is.double(x$value) && is.integer(x$dim) &&
    identical(dim(x$index), c(length(x$value), length(x$dim)))
  inside <- function(mode) {
    ends <- range(x$index[, mode], 1L)
    isTRUE(ends[1] >= 1 && ends[2] <= x$dim[mode])
  }
  if (!shaped || anyNA(x$value) || !all(vapply(seq_along(x$dim), inside, NA))) {
    abort("`%s` has been altered since `as_tensor()` made it, and is no longer valid.", name)
  }
  x
}

formula_columns <- function(formula, available) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort_argument("formula", "a formula such as `value ~ site + day + hour`", formula)
  }
  value <- summed_names(formula[[2]])
  modes <- summed_names(formula[[3]])
  if (identical(modes, ".")) modes <- setdiff(available, value)
  used <- c(value, modes)
  if (length(value) != 1 || length(modes) < 2 || anyDuplicated(used)) {
    abort("`formula` must name one column on its left, and two or more others on its right.")
  }
  absent <- setdiff(used, available)
  if (length(absent) > 0) abort("`data` has no column %s.", list_text(absent, last = "or"))
  twice <- intersect(used, available[duplicated(available)])
  if (length(twice) > 0) abort("`data` has more than one column named %s.", list_text(twice))
  list(value = value, modes = modes)
}

summed_names <- function(term) {
  if (is.name(term)) return(as.character(term))
  if (!is.call(term) || length(term) != 3 || !identical(term[[1]], quote(`+`))) {
    abort("`formula` must hold only column names joined by `+`, not `%s`.", deparse1(term))
  }
  c(summed_names(term[[2]]), summed_names(term[[3]]))
}

reading_column <- function(column, name) {
  if (!holds_numbers(column) || NCOL(column) != 1) {
    abort("Column %s of `data` must be numeric, not %s.", quote_text(name), describe(column))
  }
  as.double(column)
}

# The distinct values of a column, in order.
column_axis <- function(column, name) {
  if (inherits(column, "POSIXlt")) column <- as.POSIXct(column)
  if (!mode(column) %in% c("numeric", "character", "logical") || length(dim(column)) > 1) {
    abort(
      "Column %s of `data` must hold numbers, dates, text or a factor, not %s.",
      quote_text(name), describe(column)
    )
  }
  if (anyNA(column)) {
    abort(
      "Column %s of `data` is NA in row %s, so that reading belongs to no cell.",
      quote_text(name), format_count(which.max(is.na(column)))
    )
  }
  if (is.factor(column)) return(levels(column))
  axis <- column[!duplicated(column)]
  if (is.character(axis)) return(as.vector(axis)[natural_order(axis)])
  # 0.1 + 0.2 and 0.3 print alike, and are one level.
  axis <- unname(axis[order(axis)])
  axis[!duplicated(axis_labels(axis))]
}

axis_codes <- function(column, axis) {
  if (is.factor(column)) return(as.integer(column))
  if (is.character(column)) return(match(column, axis))
  findInterval(as.double(column), as.double(axis))
}

axis_labels <- function(axis) {
  if (inherits(axis, "POSIXct")) {
    labels <- format(axis, digits = 6)
    # The hour that repeats when the clocks go back.
    if (anyDuplicated(labels)) format(axis, digits = 6, usetz = TRUE) else labels
  } else if (is.double(axis) && !is.object(axis)) {
    whole <- axis == round(axis) & abs(axis) <= 2^53
    sprintf(ifelse(whole, "%.0f", "%.15g"), axis + 0)
  } else {
    as.character(axis)
  }
}

# Numbers by their value, and other text with its runs of digits by theirs; the same in any locale.
natural_order <- function(text) {
  numbers <- suppressWarnings(as.double(text))
  if (!anyNA(numbers)) return(order(numbers, text, method = "radix"))
  padded <- gsub("([0-9]+)", paste0(strrep("0", 20), "\\1"), enc2utf8(text), perl = TRUE)
  order(gsub("0*([0-9]{20,})", "\\1", padded, perl = TRUE), text, method = "radix")
}

combine_repeats <- function(x, combine) {
  # Rows equal to the one before, narrowed down mode by mode.
  repeats <- seq_along(x$value)[-1]
  for (mode in seq_along(x$dim)) {
    repeats <- repeats[x$index[repeats, mode] == x$index[repeats - 1L, mode]]
  }
  if (length(repeats) == 0) return(x)
  if (is.null(combine)) {
    abort(
      "`data` has several readings for %s, such as %s. Say how to `combine` them.",
      count_of(sum(diff(c(-1L, repeats)) > 1), "cell"), cell_text(x$index[repeats[1], ], x$dimnames)
    )
  }
  cell <- cumsum(replace(rep(1L, length(x$value)), repeats, 0L))
  value <- combine_values(x$value, cell, combine)
  x$index <- x$index[-repeats, , drop = FALSE][!is.na(value), , drop = FALSE]
  x$value <- value[!is.na(value)]
  x
}

combine_values <- function(value, cell, combine) {
  if (!is.function(combine)) {
    sums <- as.vector(rowsum(value, cell))
    return(if (combine == "sum") sums else sums / tabulate(cell))
  }
  vapply(split(value, cell), USE.NAMES = FALSE, FUN.VALUE = 0, function(readings) {
    result <- combine(readings)
    if (length(result) != 1 || !(is.numeric(result) || is.na(result))) {
      abort("`combine` must return one number, not %s.", describe(result))
    }
    as.double(result)
  })
}

# site = "A", hour = "3".
cell_text <- function(cell, dimnames) {
  toString(paste(names(dimnames), "=", quote_text(mapply(`[`, dimnames, cell))))
}

#' @export
dim.nonneg_entries <- function(x) x$dim

#' @export
dimnames.nonneg_entries <- function(x) x$dimnames

#' @export
as.array.nonneg_entries <- function(x, ...) {
  check_no_dots(...)
  check_memory(8 * prod(x$dim), sprintf("A dense %s array", format_dim(x$dim)))
  result <- array(NA_real_, x$dim, x$dimnames)
  result[x$index] <- x$value
  result
}

#' @export
as.data.frame.nonneg_entries <- function(x, ...) {
  columns <- lapply(seq_along(x$dim), function(mode) {
    axis <- x$axes[[mode]]
    (if (is.character(axis)) factor(axis, axis) else axis)[x$index[, mode]]
  })
  list2DF(stats::setNames(c(columns, list(x$value)), make.unique(c(names(x$axes), "value"))))
}

#' @export
print.nonneg_entries <- function(x, ...) {
  cat(sprintf(
    "A %s tensor with %s observed (%s%%)\n", format_dim(x$dim), count_of(length(x$value), "cell"),
    format(100 * length(x$value) / prod(x$dim), digits = 3)
  ))
  ends <- vapply(x$dimnames, function(labels) {
    last <- length(labels)
    toString(if (last > 4) c(labels[1:2], "...", labels[last]) else labels)
  }, "")
  cat(sprintf("  %s %s\n", format(paste0(names(ends), ":")), ends), sep = "")
  invisible(x)
}
