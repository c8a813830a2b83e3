#' Non-negative matrix factorization
#'
#' Finds non-negative `w` and `h` with `x ~ w %*% h`, so that each sample is a sum of a few
#' non-negative parts. For data of mixed signs, use [snmf()].
#'
#' The fit minimises \eqn{\sum_{ij} \omega_{ij}\, d(x_{ij}, (wh)_{ij})} over the observed entries,
#' plus any penalties, where \eqn{\omega} are the weights and \eqn{d} is the loss. The problem has
#' local minima; `starts` tries several.
#'
#' The default solver improves `h` and `w` in turn, extrapolates while that helps, and revives
#' components that die. Under least squares and Lp its steps are coordinate descent, or exact
#' solves when the components are nearly parallel. Under a beta-divergence they are multiplicative.
#' It first refines a computed start on the data's leading singular vectors, which is far cheaper
#' than on the data; those steps are not counted as iterations. If a least-squares fit of complete
#' data converges with a component that the others could stand in for, that one starts again from
#' the residuals.
#'
#' Sparse input is never made dense as a whole. Under `"frobenius"` and `"kl"` an iteration touches
#' only the non-zeros; under other losses it visits every cell, a block at a time.
#'
#' The packages NMF and RcppML also export an `nmf()`. If one of them is attached, write
#' `nonneg::nmf()`.
#'
#' @param x A numeric or logical matrix, a data frame of such columns, a two-way table, any matrix
#'   of the Matrix package, a `simple_triplet_matrix`, or the observed entries from a two-way
#'   [as_tensor()]. `NA` and `NaN` are missing. A zero is a zero, stored or not. A matrix too large
#'   for memory may be a `DelayedMatrix`, or come from [distribute()].
#' @param rank A whole number of components, at most the smaller dimension of `x`.
#' @param loss `"frobenius"` (least squares), `"kl"` (counts), `"is"` (power spectra), `"l1"`
#'   (outliers), [loss_beta()] or [loss_lp()]. Least squares and Lp take slightly negative entries
#'   for noise; a beta-divergence refuses them.
#' @param samples `"columns"` or `"rows"`: which way the samples lie. The default is `"rows"` for a
#'   data frame, a `dfm` or a `DocumentTermMatrix`, and otherwise `"columns"`.
#' @param solver `"auto"` is the fastest for the loss: `"cd"` (also `"hals"`), which under Lp is
#'   called `"irls"`. The others run as published, without extrapolation: `"mu"`, the multiplicative
#'   updates; for least squares, `"pg"` or [pg_solver()], and `"anls"`, which solves each half
#'   iteration exactly; for Lp, `"ogm"` or [ogm_solver()].
#' @param init How to start. `"auto"` is `"nndsvd"` for `nmf()` and `"kmeans"` for `snmf()`. The
#'   [starts][kmeans_init] also include `"random"`, `"ica"` and `"genetic"`. A list with the
#'   matrices `w`, `h` or both is used as given. An earlier fit goes on from where it stopped, with
#'   its own `loss`, `samples`, `solver`, `ridge`, `penalty` and `fixed` unless you give others.
#' @param starts A whole number of runs, made in parallel, of which the best is returned. The first
#'   has the start asked for. If that is deterministic, the others are random. The default is 1, or
#'   5 for a swarm.
#' @param search `"restarts"` for independent runs, or `"swarm"` or [swarm_search()] to make them
#'   the particles of a swarm.
#' @param weights A non-negative matrix shaped like `x`, which is scaled to mean 1 over the observed
#'   entries. An entry of weight 0 is not observed. If `weights` is sparse, only its stored cells
#'   are ever visited. For an `x` from [as_tensor()], it may be a vector with a number for each
#'   entry.
#' @param ridge A non-negative number: the strength of a penalty on the components' squared sizes,
#'   which keeps them bounded (see [elastic_net()] for the formula). The default is 0.001 times the
#'   missing fraction of `x`, so 0 for complete data; for `snmf()`, see its help page.
#' @param penalty An [elastic_net()], for sparse components.
#' @param fixed Known basis vectors, such as reference signatures or spectra: `list(w = known)`
#'   with one in each column or, when the samples are in rows, `list(h = known)` with one in each
#'   row. They count in `rank`, and are returned first and unchanged. They may outnumber the
#'   samples; any other components then start at random.
#' @param control A [fit_control()]. The defaults are `tol = 1e-5` and `max_iter = 10000`.
#' @return A [fit][nonneg_fit] of class `nonneg_nmf`.
#' @references
#' Lee DD, Seung HS (2001). Algorithms for non-negative matrix factorization. *Advances in Neural
#' Information Processing Systems*, 13, 556-562.
#'
#' Boutsidis C, Gallopoulos E (2008). SVD based initialization: a head start for nonnegative matrix
#' factorization. *Pattern Recognition*, 41(4), 1350-1362.
#'
#' Ang AMS, Gillis N (2019). Accelerating nonnegative matrix factorization algorithms using
#' extrapolation. *Neural Computation*, 31(2), 417-439.
#' @examples
#' fit <- nmf(volcano, rank = 3)
#' fit
#' plot(fit)
#'
#' # Counts, with a gap
#' counts <- margin.table(HairEyeColor, 1:2)
#' counts["Red", "Blue"] <- NA
#' impute(nmf(counts, 2, loss = "kl"), counts)
#' @export
nmf <- function(x, rank, loss = "frobenius", samples = NULL, solver = "auto", init = "auto",
                starts = NULL, search = "restarts", weights = NULL, ridge = NULL, penalty = NULL,
                fixed = NULL, control = NULL) {
  arguments <- as.list(environment())
  fit_matrix(list(name = "nmf", signed_basis = FALSE), arguments, names(match.call()))
}
