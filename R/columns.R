# Sizes and scalings of a factor's columns.

column_lengths <- function(x) stats::setNames(cpp_column_lengths(x), colnames(x))

reciprocal <- function(sizes) replace(1 / sizes, sizes <= 0, 0)

scale_columns <- function(x, scales) x * rep.int(scales, rep.int(nrow(x), ncol(x)))

unit_columns <- function(x) scale_columns(x, reciprocal(column_lengths(x)))
