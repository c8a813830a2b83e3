#' @keywords internal
#' @useDynLib nonneg, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"
