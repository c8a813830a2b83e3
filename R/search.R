#' A swarm of runs
#'
#' The particle swarm of Huang, Tang, Zhang and Dai, for any loss and solver. Each of the `starts`
#' is a particle. In a round, every particle takes `steps` iterations of the solver, in parallel.
#' Then each of its factors \eqn{p} moves by the velocity
#' \deqn{v \leftarrow c_0 v + c_1 r_1 (p_{own} - p) + c_2 r_2 (p_{best} - p),}
#' towards its own best point and the swarm's, with \eqn{r_1} and \eqn{r_2} uniform on (0, 1). At
#' the end the best point is run to convergence; the fit's `trace` and `iterations` are that last
#' run's.
#'
#' It is here for comparison. In our benchmark it never clearly wins: in the same time, it ends
#' about where one long run does, and plain restarts more often find a lower minimum.
#'
#' As printed, the method subtracts the velocity in place of the position, leaves the non-negative
#' orthant, and has coefficients (1, 2, 2) under which the particles fly apart. This is the
#' corrected form. It also matches each particle's components to the best one's before it mixes
#' them.
#'
#' @param rounds A whole number: the most rounds.
#' @param steps A whole number of iterations in each round.
#' @param patience A whole number: the swarm stops after so many rounds without a gain.
#' @param inertia,own,social Non-negative numbers: \eqn{c_0}, \eqn{c_1} and \eqn{c_2}.
#' @return A list of class `nonneg_search`, for the `search` of [nmf()], [snmf()] and [plsi()].
#' @references Huang L, Tang S, Zhang W, Dai X (2024). Non-negative matrix factorization parallel
#'   optimization algorithm based on Lp-norm. *Computer Science*, 51(2), 100-106.
#' @examples
#' set.seed(1)
#' fit <- nmf(volcano, 3, loss = "l1", starts = 4, search = swarm_search(rounds = 5))
#' fit$starts
#' @export
swarm_search <- function(rounds = 20, steps = 20, patience = 3, inertia = 0.7298, own = 1.496,
                         social = 1.496) {
  structure(
    list(
      rounds = check_count(rounds, "rounds"), steps = check_count(steps, "steps"),
      patience = check_count(patience, "patience"),
      inertia = check_number(inertia, "inertia", 0, 10), own = check_number(own, "own", 0, 10),
      social = check_number(social, "social", 0, 10)
    ),
    class = "nonneg_search"
  )
}

# The swarm, or NULL for independent runs.
resolve_search <- function(search) {
  if (is.null(search) || inherits(search, "nonneg_search")) return(search)
  if (check_choice(search, "search", c("restarts", "swarm")) == "swarm") swarm_search()
}

resolve_starts <- function(starts, swarm) {
  check_count(starts %||% if (is.null(swarm)) 1 else 5, "starts", max = 1e6)
}
