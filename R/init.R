#' The starts of a matrix fit
#'
#' A fit ends at a local minimum that depends on its `init`. These are the starts that can be named:
#'
#' * `"nndsvd"`: the larger non-negative part of each pair of singular vectors.
#' * `"kmeans"` or `kmeans_init()`: the indicators of k-means clusters, plus `offset` and a little
#'   jitter. The clusters are found on the leading `rank` singular vectors.
#' * `"ica"`: the positive parts of the samples' independent components, by FastICA.
#' * `"genetic"` or [genetic_init()]: a genetic search for each sample's scores.
#' * `"random"`: uniform entries.
#' * `"svd"`: Gillis and Kumar's start, for [snmf()] only.
#'
#' Where a start gives one factor, the other is its least-squares solution. For a multiplicative
#' solver, which never leaves a zero, the zeros are first lifted. `"nndsvd"`, `"ica"` and `"svd"`
#' are deterministic, so any further `starts` are random.
#'
#' In our benchmark, the default solver ends within about 1% of the same objective from all of them,
#' given the same time. `"auto"` is `"nndsvd"` for [nmf()], which is never far from the lowest. For
#' [snmf()] it is `"kmeans"`: `"svd"` can end a little lower, but its components nearly cancel.
#' Several `starts` tend to gain more than another kind of start.
#'
#' @param of `"samples"` or `"features"`: which to cluster.
#' @param by `"distance"`, or `"direction"` to scale each item to length 1 first.
#' @param tries A whole number of greedy k-means++ seedings, of which the most promising is run to
#'   the end.
#' @param offset A non-negative number, added to every indicator.
#' @return A list of class `nonneg_init`, for the `init` of a matrix model.
#' @references
#' Ding C, Li T, Jordan MI (2010). Convex and semi-nonnegative matrix factorizations. *IEEE
#' Transactions on Pattern Analysis and Machine Intelligence*, 32(1), 45-55.
#'
#' Boutsidis C, Gallopoulos E (2008). SVD based initialization: a head start for nonnegative matrix
#' factorization. *Pattern Recognition*, 41(4), 1350-1362.
#' @examples
#' set.seed(1)
#' nmf(volcano, 3, init = kmeans_init(of = "features"))
#'
#' budget <- fit_control(tol = 0, max_iter = 20)
#' sapply(c("nndsvd", "kmeans", "ica", "genetic", "random"), function(init) {
#'   nmf(volcano, 3, solver = "mu", init = init, control = budget)$relative_error
#' })
#' @export
kmeans_init <- function(of = "samples", by = "distance", tries = 10, offset = 0.2) {
  new_init(
    "kmeans",
    of = check_choice(of, "of", c("samples", "features")),
    by = check_choice(by, "by", c("distance", "direction")),
    tries = check_count(tries, "tries", max = 1e4), offset = check_number(offset, "offset", 0, 1e3)
  )
}

#' The genetic start
#'
#' Algorithm 3 of Chouh's thesis. It draws a basis \eqn{w} at random and, for each sample \eqn{x_j},
#' lets a genetic search lower \eqn{\|x_j - w h\|^2} over the scores \eqn{h}. The searches run in
#' parallel. The genes are real numbers, and the best individual always survives.
#'
#' It is here for comparison. The basis is random, so even the exact scores for it say little about
#' the data. In our benchmark it does not beat `"kmeans"` or `"nndsvd"` in the same time. A short
#' search ends about where `"random"` does, and a long one can take longer than a whole default fit.
#'
#' @param population,generations Whole numbers: how many individuals each search has, and how many
#'   times they breed.
#' @param bounds Two non-negative numbers: the lowest and highest gene. Their unit is the largest
#'   score that one component alone has for any sample, so they suit data of any size.
#' @param selection How parents are drawn. Under `"roulette"` the chance is proportional to how far
#'   an individual's error is below the worst. Under `"ranking"` it falls linearly with the rank.
#' @param pressure For `"ranking"`, a number from 1 to 2: the best individual's chance over the
#'   mean.
#' @param crossover `"one_point"`, `"multi_point"` or `"uniform"`.
#' @param points For `"multi_point"`, a whole number of cuts.
#' @param crossover_rate A number from 0 to 1: the chance that two parents exchange genes.
#' @param mutation_rate A number from 0 to 1: the chance that a gene is drawn afresh.
#' @return A list of class `nonneg_init`, for the `init` of a matrix model.
#' @references Janecek A, Tan Y (2011). Using population based algorithms for initializing
#'   nonnegative matrix factorization. *Advances in Swarm Intelligence*, 307-316.
#' @seealso [kmeans_init()] for the other starts.
#' @examples
#' set.seed(1)
#' start <- genetic_init(population = 30, selection = "ranking", crossover = "uniform")
#' snmf(log(iris[1:4]), 3, init = start)
#' @export
genetic_init <- function(population = 50, generations = 50, bounds = c(0, 1),
                         selection = "roulette", pressure = 1.5, crossover = "one_point",
                         points = 4, crossover_rate = 0.8, mutation_rate = 0.05) {
  if (!is.numeric(bounds) || length(bounds) != 2) abort_argument("bounds", "two numbers", bounds)
  bounds <- vapply(unname(bounds), check_number, 0, "bounds", 0, 1e6)
  if (bounds[1] >= bounds[2]) {
    abort("`bounds` must rise, not go from %s to %s.", bounds[1], bounds[2])
  }
  cuts <- c(one_point = 1L, multi_point = check_count(points, "points"), uniform = 0L)
  new_init(
    "genetic",
    population = check_count(population, "population", 2, 1e5),
    generations = check_count(generations, "generations", 0), bounds = bounds,
    selection = check_choice(selection, "selection", c("roulette", "ranking")),
    pressure = check_number(pressure, "pressure", 1, 2),
    points = cuts[[check_choice(crossover, "crossover", names(cuts))]],
    crossover_rate = check_number(crossover_rate, "crossover_rate", 0, 1),
    mutation_rate = check_number(mutation_rate, "mutation_rate", 0, 1)
  )
}

new_init <- function(name, ...) structure(list(name = name, ...), class = "nonneg_init")
