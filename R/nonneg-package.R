#' @section Where to start:
#' * [nmf()] for non-negative data, and [snmf()] for data of mixed signs.
#' * [ntf_masked()] for tensors with gaps.
#' * [semi_rank()] and [nonneg_rank()] for exact ranks.
#' * [select_rank()] and [stability()] to choose a fit and to trust it.
#' * `vignette("nonneg")` for a tour.
#' @keywords internal
#' @useDynLib nonneg, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"
