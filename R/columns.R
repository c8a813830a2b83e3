# Sizes and scalings of a factor's columns.

column_lengths <- function(x) {
  largest <- max(-min(x), max(x))
  if (largest == 0 || abs(log10(largest)) < 100) return(sqrt(colSums(x^2)))
  largest * sqrt(colSums((x / largest)^2))
}

reciprocal <- function(sizes) ifelse(sizes > 0, 1 / sizes, 0)

scale_columns <- function(x, scales) x * rep.int(scales, rep.int(nrow(x), ncol(x)))

unit_columns <- function(x) scale_columns(x, reciprocal(column_lengths(x)))
