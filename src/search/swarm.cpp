// Algorithm 3 of the Lp paper, corrected. In each round every particle takes some iterations of the
// solver, and then each of its factors p moves by
//   v <- inertia v + own r1 (its own best - p) + social r2 (the swarm's best - p),
// with r1 and r2 uniform. The best point is run to convergence at the end.
//
// Two equal fits may list their components in any order, so each is matched to the best before
// they are mixed. Their scales agree already, since a fit's basis vectors have length 1.
#include "search/swarm.h"

#include "linalg/assignment.h"
#include "linalg/elementwise.h"
#include "search/batch.h"

namespace nonneg {
namespace {

// The permutation that puts the components of w in the order of the leader's.
Matrix matching(const Factor<double>& w, const Factor<double>& leader, Index fixed,
                const Workers& workers) {
  Matrix gain = inner(leader, w, workers);
  for (Index r = 0; r < fixed; ++r) gain(r, r) = 4 * static_cast<double>(w.rank());
  const std::vector<Index> partner = best_assignment(gain);
  Matrix permutation(w.rank(), w.rank());
  for (Index r = 0; r < w.rank(); ++r) permutation(partner[r], r) = 1;
  return permutation;
}

Factors reordered(const Factors& factors, const Matrix& permutation, const Workers& workers) {
  return {multiply(factors.w, permutation, workers), multiply(factors.h, permutation, workers)};
}

class Particle {
 public:
  Particle(Launch launch, const Swarm& swarm, Random random)
      : swarm_(swarm),
        random_(random),
        problem_(launch.problem),
        position_(std::move(launch.start)),
        velocity_{Factor<double>::zeros(position_.w.size(), position_.w.rank()),
                  Factor<double>::zeros(position_.h.size(), position_.h.rank())} {}

  void descend(const Workers& workers) {
    Problem problem = problem_;
    problem.control.tol = 0;
    problem.control.max_iter = std::min(problem.control.max_iter, swarm_.steps);
    Fit fit = fit_from(problem, position_.copy(), workers);
    problem_.loss.smoothing = fit.smoothing;
    position_ = std::move(fit.factors);
    if (fit.objective >= lowest) return;
    lowest = fit.objective;
    best = {problem_, position_.copy()};
  }

  void move(const Factors& leader, const Workers& workers) {
    const Matrix order = matching(position_.w, leader.w, problem_.fixed, workers);
    position_ = reordered(position_, order, workers);
    velocity_ = reordered(velocity_, order, workers);
    const Factors own =
        reordered(best.start, matching(best.start.w, leader.w, problem_.fixed, workers), workers);
    fly(position_.w, velocity_.w, own.w, leader.w, problem_.any_sign.rows);
    fly(position_.h, velocity_.h, own.h, leader.h, false);
  }

  Launch best;
  double lowest = NAN;

 private:
  // What would turn negative only shrinks, since a multiplicative solver never leaves a zero.
  void fly(Factor<double>& position, Factor<double>& velocity, const Factor<double>& own,
           const Factor<double>& leader, bool any_sign) {
    const double to_own = swarm_.own * random_.uniform();
    const double to_leader = swarm_.social * random_.uniform();
    double* const p = position.block(0);
    double* const v = velocity.block(0);
    for (Index at = 0; at < padded_size(position); ++at) {
      v[at] = swarm_.inertia * v[at] + to_own * (own.block(0)[at] - p[at]) +
              to_leader * (leader.block(0)[at] - p[at]);
      p[at] = any_sign ? p[at] + v[at] : std::max(p[at] + v[at], 0.01 * p[at]);
    }
  }

  const Swarm& swarm_;
  Random random_;
  Problem problem_;
  Factors position_;
  Factors velocity_;
};

}  // namespace

SwarmOutcome search_swarm(const Swarm& swarm, Index particles, double cost,
                          const std::function<Launch(Index, const Workers&)>& launch, Random random,
                          const Workers& workers) {
  constexpr double kLastRun = 0.2;  // of the progress
  std::vector<std::optional<Particle>> flock(particles);
  std::vector<std::exception_ptr> failures(particles);
  Vector objectives(particles, NAN);
  Index leader = -1;
  Launch best;
  double lowest = HUGE_VAL;
  for (Index round = 0, stalls = 0; round < swarm.rounds && stalls < swarm.patience; ++round) {
    const Workers share = workers.part((1 - kLastRun) / static_cast<double>(swarm.rounds));
    run_batch(particles, cost, share, [&](Index index, const Workers& own) {
      if (failures[index]) return;
      try {
        if (round == 0) flock[index].emplace(launch(index, own), swarm, random.stream(index));
        if (round > 0) flock[index]->move(best.start, own);
        flock[index]->descend(own);
        objectives[index] = flock[index]->lowest;
      } catch (const Error&) {
        failures[index] = std::current_exception();
      }
    });

    const double before = lowest;
    for (Index index = 0; index < particles; ++index) {
      if (!(objectives[index] < lowest)) continue;
      leader = index;
      lowest = objectives[index];
    }
    if (leader < 0) std::rethrow_exception(failures[0]);
    best = {flock[leader]->best.problem, flock[leader]->best.start.copy()};
    const Control& control = best.problem.control;
    stalls = lowest < (1 - control.tol) * before ? 0 : stalls + 1;
    if (workers.watch().seconds() >= control.max_time) break;
  }
  flock.clear();
  Fit fit = fit_from(best.problem, std::move(best.start), workers.part(kLastRun));
  objectives[leader] = fit.objective;
  return {std::move(fit), std::move(objectives)};
}

}  // namespace nonneg
