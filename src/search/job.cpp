#include "search/job.h"

#include <deque>

#include "models/checkpoints.h"
#include "models/measure.h"
#include "models/split.h"
#include "search/batch.h"
#include "search/redundant.h"
#include "search/starter.h"

namespace nonneg {
namespace {

// The steepest slope of the squared error in one item's component, when all of them are 0 and the
// other factor's components have length 1. A hair more, so that rounding leaves no survivor.
double zeroing_slope(const Problem& problem, Side side, const Factors& start,
                     const Workers& workers) {
  const Factor<double>& other = side == Side::rows ? start.h : start.w;
  const Matrix gram = inner(other, other, workers);
  const Factor<double> slopes = problem.data->product(side, other, workers);
  double steepest = 0;
  for (Index r = 0; r < other.rank(); ++r) {
    for (Index i = 0; i < slopes.size() && gram(r, r) > 0; ++i) {
      const double slope = problem.any_sign[side] ? std::abs(slopes(i, r)) : slopes(i, r);
      steepest = std::max(steepest, slope / std::sqrt(gram(r, r)));
    }
  }
  return 2.0001 * steepest;
}

class Job {
 public:
  Job(Order order, const Workers& workers)
      : order_(std::move(order)),
        x_(order_.problem.data->summary()),
        starter_(order_, workers),
        ridge_(order_.strengths.ridge.value_or(default_ridge())),
        best_(order_.runs) {
    set_penalty(workers);
  }

  // The independent ones.
  Index runs() const { return order_.swarm ? 0 : order_.runs; }
  // Runs that must stay on the main thread count as so large that they take turns.
  double cost() const {
    if (order_.save || as_split(*order_.problem.data) != nullptr) return HUGE_VAL;
    return x_.work() * static_cast<double>(order_.rank);
  }

  void run(Index index, const Workers& workers) {
    best_.attempt(index, [&] {
      Launch run = launch(index, workers);
      return fit_without_redundancy(run.problem, std::move(run.start), workers);
    });
  }

  // In place of run(), if the order has a swarm.
  void run_swarm(const Workers& workers) {
    if (!order_.swarm) return;
    const auto each = [&](Index index, const Workers& own) { return launch(index, own); };
    swarmed_ = search_swarm(*order_.swarm, order_.runs, cost(), each,
                            order_.random.stream(order_.runs), workers);
  }

  Outcome outcome() {
    if (swarmed_) return outcome_of(std::move(swarmed_->best), swarmed_->objectives);
    return outcome_of(best_.take(), best_.objectives());
  }

 private:
  Outcome outcome_of(Fit fit, const Vector& objectives) const {
    const Problem& problem = order_.problem;
    std::optional<double> bound;
    if (problem.any_sign.rows && problem.loss.is_squares() && x_.complete)
      bound = starter_.svd_error();
    return {std::move(fit), objectives, ridge_, l1_scale_, bound, starter_.svd_exact()};
  }

  double default_ridge() const {
    const double for_gaps = 1e-3 * (1 - x_.observed / x_.cells());
    if (!order_.problem.any_sign.rows) return for_gaps;
    return std::max(for_gaps, semi_ridge(starter_.svd_error()));
  }

  Launch launch(Index index, const Workers& workers) {
    Factors start = index == 0 && first_ ? std::move(*first_) : make_start(index, workers);
    Problem problem = order_.problem;
    if (order_.save) problem.checkpoints = &checkpoints_;
    if (problem.loss.family == Loss::Family::lp) {
      problem.loss.smoothing = first_smoothing(index, start, workers);
    }
    return {problem, std::move(start)};
  }

  Factors make_start(Index index, const Workers& workers) {
    return starter_.make(index, ridge_ + order_.strengths.l2, workers);
  }

  // All the runs share one penalty, so the first start alone gives l1 its scale.
  void set_penalty(const Workers& workers) {
    const Strengths& strengths = order_.strengths;
    Penalty& penalty = order_.problem.penalty;
    const double units = std::pow(x_.root_mean_square(), order_.problem.loss.power - 2);
    penalty.squares = (ridge_ + strengths.l2) * units * x_.observed / x_.cells();
    for (const Side side : {Side::rows, Side::columns}) {
      if (strengths.l1[side] == 0) continue;
      if (!first_) first_ = make_start(0, workers);
      const double earlier = order_.derived.l1_scale[side];
      l1_scale_[side] =
          earlier > 0 ? earlier : zeroing_slope(order_.problem, side, *first_, workers);
      penalty.absolutes[side] = strengths.l1[side] * l1_scale_[side] * units;
    }
  }

  // The mean absolute residual of the start.
  double first_smoothing(Index index, const Factors& start, const Workers& workers) const {
    if (index == 0 && order_.derived.smoothing) return *order_.derived.smoothing;
    const Loss absolute = {Loss::Family::lp, 1};
    const double sum = exact_loss(*order_.problem.data, absolute, start.w, start.h, workers);
    return std::max(sum > 0 ? sum / x_.weight : 0, kLeastSmoothing * x_.root_mean_square());
  }

  Order order_;
  const Summary& x_;
  Starter starter_;
  double ridge_;
  BySide<double> l1_scale_ = {0, 0};
  std::optional<Factors> first_;
  BestRun<Fit> best_;
  std::optional<SwarmOutcome> swarmed_;
  Checkpoints checkpoints_{[this](Fit fit) {
    const Vector objectives = {fit.objective};
    order_.save(outcome_of(std::move(fit), objectives));
  }};
};

}  // namespace

std::vector<Outcome> fit_all(std::vector<Order> orders, const Workers& workers) {
  std::deque<Job> jobs;
  std::vector<std::pair<Job*, Index>> runs;
  double cost = 0;
  for (Order& order : orders) {
    Job& job = jobs.emplace_back(std::move(order), workers);
    for (Index index = 0; index < job.runs(); ++index) runs.emplace_back(&job, index);
    cost = std::max(cost, job.cost());
  }
  run_batch(length(runs), cost, workers, [&](Index index, const Workers& own) {
    runs[index].first->run(runs[index].second, own);
  });
  for (Job& job : jobs) job.run_swarm(workers.part(1 / static_cast<double>(jobs.size())));
  std::vector<Outcome> outcomes;
  outcomes.reserve(jobs.size());
  for (Job& job : jobs) outcomes.push_back(job.outcome());
  return outcomes;
}

}  // namespace nonneg
