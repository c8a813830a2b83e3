# One view of the components of any fit, for the functions that read them.

check_any_fit <- function(fit, name = "fit") {
  if (!inherits(fit, "nonneg_fit")) abort_argument(name, "a fit from this package", fit)
  check_fit(fit)
}

is_matrix_fit <- function(fit) inherits(fit, "nonneg_matrix")

# A named matrix for each mode, with a named column for each component. Their product is the model,
# except in a tri-factorization. A matrix fit has the modes "features" and "samples".
named_factors <- function(fit) {
  if (is_matrix_fit(fit)) return(list(features = basis_of(fit), samples = scores_of(fit)))
  stats::setNames(mode_factors(fit), fit_modes(fit))
}

factor_names <- function(fit) if (is_matrix_fit(fit)) c("features", "samples") else fit_modes(fit)

# The samples of a tensor are in the mode so called, or else in the first.
samples_among <- function(names) c(which(tolower(names) %in% c("sample", "samples")), 1L)[1]

# The position in named_factors() of "samples", "features" or a tensor's mode.
find_mode <- function(fit, of, name = "of") {
  modes <- factor_names(fit)
  if (is_matrix_fit(fit)) return(match(check_choice(of, name, rev(modes)), modes))
  if (length(of) != 1) abort_argument(name, "the name or the number of one mode", of)
  if (of %in% modes || !of %in% c("samples", "features")) return(match_modes(of, modes, name))
  if (of == "samples") samples_among(modes) else seq_along(modes)[-samples_among(modes)][1]
}

measures_mass <- function(fit) is.list(fit$settings$loss) && is_kl(fit$settings$loss)

# Mass under the KL loss, and otherwise length.
column_sizes <- function(factor, fit) {
  if (measures_mass(fit)) colSums(factor) else column_lengths(factor)
}

# Factors whose product is the model. The middle matrix of a tri-factorization joins the other mode.
paired_factors <- function(fit, mode = 2) {
  factors <- named_factors(fit)
  if (!is.matrix(fit[["s"]])) return(factors)
  flipped <- (mode == 1) != samples_in_rows(fit)
  factors[[3 - mode]] <- factors[[3 - mode]] %*% (if (flipped) t(fit$s) else fit$s)
  factors
}

# One mode's factor carrying the whole scale, so that its columns can be compared with each other.
amounts_in <- function(fit, mode) {
  factors <- paired_factors(fit, mode)
  scale_columns(factors[[mode]], Reduce(`*`, lapply(factors[-mode], column_sizes, fit)))
}

# One mode's factor with columns of size 1.
profiles_in <- function(fit, mode) {
  factor <- named_factors(fit)[[mode]]
  scale_columns(factor, reciprocal(column_sizes(factor, fit)))
}

component_shares <- function(fit) {
  sizes <- Reduce(`*`, lapply(paired_factors(fit), column_sizes, fit))
  sizes <- (sizes * reciprocal(max(sizes)))^(if (measures_mass(fit)) 1 else 2)
  sizes * reciprocal(sum(sizes))
}

cosines <- function(a, b = NULL) {
  a <- unit_columns(a)
  pmin(native(cpp_inner(a, if (is.null(b)) a else unit_columns(b), resolve_threads())), 1)
}

# For each component, the other that it most resembles, and how much. Two components that are
# parallel in all modes but one could be merged, so the mode in which they differ most is left out.
component_overlap <- function(fit) {
  each <- lapply(paired_factors(fit), cosines)
  similarity <- Reduce(pmax, lapply(seq_along(each), function(mode) Reduce(`*`, each[-mode])))
  if (nrow(similarity) == 1) return(list(to = NA_integer_, similarity = 0))
  diag(similarity) <- -Inf
  to <- max.col(similarity, "first")
  list(to = to, similarity = pmax(similarity[cbind(seq_along(to), to)], 0))
}

# Hoyer's measure for each column: 0 if all its entries are equal in size, 1 if only one is not 0.
hoyer_sparsity <- function(factor) {
  root <- sqrt(nrow(factor))
  spread <- colSums(abs(unit_columns(factor)))
  ifelse(spread > 0 & root > 1, pmax(root - spread, 0) / (root - 1), NA_real_)
}

item_labels <- function(factor) rownames(factor) %||% as.character(seq_len(nrow(factor)))
