# Sizes and scalings of a factor's columns.

column_lengths <- function(x) stats::setNames(cpp_column_lengths(x), colnames(x))

# 0 for a size of 0, or one so small that its reciprocal would be infinite.
reciprocal <- function(sizes) replace(1 / sizes, sizes < .Machine$double.xmin, 0)

scale_columns <- function(x, scales) x * rep.int(scales, rep.int(nrow(x), ncol(x)))

unit_columns <- function(x) scale_columns(x, reciprocal(column_lengths(x)))
