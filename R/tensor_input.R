# A user's tensor, with its mask and weights, in the form that C++ reads in place.

# A double array with two or more modes, or the result of as_tensor().
as_tensor_data <- function(x, name) {
  if (is_entries(x)) return(check_entries(x, name))
  if (is.data.frame(x) || isS4(x) || inherits(x, "simple_triplet_matrix")) {
    x <- as_numeric_matrix(x, name)
    check_memory(8 * prod(dim(x)), sprintf("A dense copy of `%s`", name))
    return(as.matrix(x))
  }
  check_array(x, name)
}

check_array <- function(x, name) {
  if (!holds_numbers(x) || length(dim(x)) < 2) {
    abort_argument(name, "a numeric array with two or more modes, or made by `as_tensor()`", x)
  }
  if (any(dim(x) == 0)) abort("`%s` must have no empty mode, not %s.", name, format_dim(dim(x)))
  if (is.double(x) && !is.object(x)) x else array(as.double(x), dim(x), dimnames(x))
}

# `value` holds every cell if `index` is NULL, and otherwise the observed ones.
tensor_input <- function(x, mask = NULL, weights = NULL, name = "x") {
  x <- as_tensor_data(x, name)
  input <- list(
    name = name, dim = dim(x), dimnames = dimnames(x),
    modes = mode_names(dimnames(x), length(dim(x))), index = if (is_entries(x)) x$index,
    value = if (is_entries(x)) x$value else x, weights = NULL
  )
  if (!is.null(weights)) input$weights <- check_weights(cell_values(weights, x, "weights"))
  hidden <- if (!is.null(mask)) !check_mask(cell_values(mask, x, "mask"))
  if (is_entries(x) && !is.null(weights)) hidden <- (hidden %||% FALSE) | input$weights == 0
  if (any(hidden)) hide_cells(input, which(hidden)) else input
}

# The values of a mask or of weights at the cells that `x` holds. Absent entries are 0.
cell_values <- function(values, x, name) {
  if (is_entries(x) && is.null(dim(values)) && length(values) == length(x$value)) return(values)
  values <- align_modes(as_tensor_data(values, name), x, name)
  if (!is_entries(values)) return(if (is_entries(x)) values[x$index] else values)
  if (!is_entries(x)) return(replace(array(0, dim(x)), values$index, values$value))
  c(values$value, 0)[match_cells(x$index, values$index, nomatch = length(values$value) + 1)]
}

align_modes <- function(values, x, name) {
  if (length(dim(values)) != length(dim(x))) {
    abort(
      "`%s` must be %s like the data, not %s.", name, format_dim(dim(x)), format_dim(dim(values))
    )
  }
  for (mode in seq_along(dim(x))) {
    values <- align(values, mode, dimnames(x)[[mode]], dim(x)[mode], name, slice_noun(mode))
  }
  values
}

slice_noun <- function(mode) paste("mode", mode, "slice")

# Cells are numbered one mode at a time, since their positions in the array may pass 2^53.
match_cells <- function(cells, table, nomatch) {
  number <- 0
  for (mode in seq_len(ncol(cells))) {
    key <- complex(real = number, imaginary = c(table[, mode], cells[, mode]))
    number <- match(key, key)
  }
  number <- number[nrow(table) + seq_len(nrow(cells))]
  replace(number, number > nrow(table), nomatch)
}

# `positions` are those in `value`; there must be at least one.
hide_cells <- function(input, positions) {
  if (is.null(input$index)) {
    input$value[positions] <- NA
    return(input)
  }
  input$index <- input$index[-positions, , drop = FALSE]
  input$value <- input$value[-positions]
  input["weights"] <- list(input$weights[-positions])
  input
}

observed_cells <- function(input) {
  if (is.null(input$weights)) !is.na(input$value) else !is.na(input$value) & input$weights > 0
}

# Whether each slice of a mode has an observed entry.
observed_slices <- function(input, mode) {
  if (!is.null(input$index)) return(tabulate(input$index[, mode], input$dim[mode]) > 0)
  run <- prod(input$dim[seq_len(mode - 1)])
  counts <- .colSums(observed_cells(input), run, length(input$value) / run)
  rowSums(matrix(counts, input$dim[mode])) > 0
}

# The same input, as its observed entries.
input_entries <- function(input) {
  if (!is.null(input$index)) return(input)
  input[c("index", "value", "weights")] <- native(cpp_observed_entries(input))
  input
}

# An input of entries, as much like the result of as_tensor() as its readers need.
as_entries_of <- function(input) {
  structure(input[c("index", "value", "dim", "dimnames")], class = "nonneg_entries")
}

# What max_complexity() takes.
input_mask <- function(input) {
  if (!is.null(input$index)) return(as_entries_of(input))
  array(observed_cells(input), input$dim, input$dimnames)
}
