#' Pair up two sets of components
#'
#' Components come in any order and at any scale. This finds the one-to-one pairing with the
#' greatest total similarity, to compare a fit with another, with the truth, or with a catalogue.
#'
#' The similarity of two components is the cosine of the angle between their basis vectors; for
#' tensors, the product of the cosines over the modes. Its mean is the factor match score. A
#' component that is zero is similar to nothing.
#'
#' Where both sides name their features, or their modes, these are matched by name. Features that
#' only one side has are left out, with a warning.
#'
#' @param a,b Each a fit; a matrix or data frame with a component in each column; a list of such
#'   matrices, one for each mode; or the result of [simulate_tensor()]. They may have different
#'   numbers of components.
#' @param sizes `TRUE` also multiplies each similarity by the ratio of the smaller component's size
#'   to the larger's, as in the factor match score of Acar et al.
#' @return A data frame with a row for each pair, in the order of `a`. Its columns `a` and `b` hold
#'   the components' numbers, or their names for a matrix with distinct column names;
#'   `similarity` is at most 1.
#' @references Acar, E., Dunlavy, D. M., Kolda, T. G. and Morup, M. (2011). Scalable tensor
#'   factorizations for incomplete data. *Chemometrics and Intelligent Laboratory Systems*, 106,
#'   41-56.
#' @examples
#' catalogue <- cbind(flat = c(1, 1, 1), early = c(3, 1, 0), late = c(0, 1, 3))
#' match_components(cbind(c(0, 2, 5), c(9, 4, 1)), catalogue)
#' @export
match_components <- function(a, b, sizes = FALSE) {
  sizes <- check_flag(sizes, "sizes")
  a <- component_set(a, "a")
  b <- component_set(b, "b")
  similarity <- Reduce(`*`, Map(column_cosines, a$factors, in_order_of(a$factors, b$factors)))
  if (sizes) {
    ratio <- outer(a$sizes, b$sizes, pmin) / outer(a$sizes, b$sizes, pmax)
    similarity <- similarity * replace(ratio, is.na(ratio), 0)
  }
  pairs <- best_pairs(similarity)
  data.frame(a = a$labels[pairs[, 1]], b = b$labels[pairs[, 2]], similarity = similarity[pairs])
}

# A matrix of the rows and the columns that are paired, in the order of the rows.
best_pairs <- function(gain) {
  if (nrow(gain) <= ncol(gain)) {
    return(cbind(seq_len(nrow(gain)), native(cpp_best_assignment(gain))))
  }
  rows <- native(cpp_best_assignment(t(gain)))
  cbind(sort(rows), order(rows))
}

component_set <- function(x, name) {
  lambda <- 1
  is_bare_list <- function(x) is.list(x) && !is.object(x)
  if (inherits(x, "nonneg_matrix")) {
    lambda <- column_lengths(scores_of(check_fit(x)))
    x <- list(basis_of(x))
  } else if (inherits(x, "nonneg_tensor") || (is_bare_list(x) && is.list(x[["factors"]]))) {
    lambda <- x[["lambda"]] %||% 1
    x <- x[["factors"]]
  }
  factors <- lapply(if (is_bare_list(x)) x else list(x), component_matrix, name = name)
  rank <- unique(vapply(factors, ncol, 0L))
  if (length(rank) != 1) {
    abort("`%s` must hold one or more matrices with the same number of columns.", name)
  }
  labels <- if (!is_bare_list(x)) colnames(factors[[1]])
  list(
    factors = factors, sizes = Reduce(`*`, lapply(factors, column_lengths), lambda),
    labels = if (are_distinct_names(labels)) labels else seq_len(rank)
  )
}

component_matrix <- function(x, name) {
  if (is.numeric(x) && is.null(dim(x))) x <- as.matrix(x)
  x <- as.matrix(as_numeric_matrix(x, name))
  if (!all(is.finite(x))) abort("`%s` must hold only finite numbers.", name)
  x
}

are_distinct_names <- function(names) {
  !is.null(names) && !anyNA(names) && all(nzchar(names)) && !anyDuplicated(names)
}

# The factors of `b`, mode by mode as in `a`.
in_order_of <- function(a, b) {
  if (length(a) != length(b)) {
    abort("`a` has %s, but `b` has %s.", count_of(length(a), "mode"), length(b))
  }
  if (are_distinct_names(names(a)) && setequal(names(a), names(b))) b[names(a)] else b
}

column_cosines <- function(a, b) {
  named <- !is.null(rownames(a)) && !is.null(rownames(b))
  if (named && !identical(rownames(a), rownames(b))) {
    shared <- shared_features(rownames(a), rownames(b))
    a <- a[match(shared, rownames(a)), , drop = FALSE]
    b <- b[match(shared, rownames(b)), , drop = FALSE]
  }
  if (nrow(a) != nrow(b)) {
    abort("`a` has %s, but `b` has %s.", count_of(nrow(a), "feature"), format_count(nrow(b)))
  }
  cosines(a, b)
}

shared_features <- function(a, b) {
  shared <- intersect(a, b)
  if (length(shared) == 0) abort("`a` and `b` have no feature name in common.")
  twice <- intersect(shared, c(a[duplicated(a)], b[duplicated(b)]))
  if (length(twice) > 0) {
    abort("Features cannot be matched by name, because of the repeated %s.", list_text(twice))
  }
  alone <- setdiff(c(a, b), shared)
  if (length(alone) > 0) {
    warn("Left out %s that only one side has: %s.", count_of(length(alone), "feature"),
         list_text(alone))
  }
  shared
}
