#include "search/job.h"

#include <deque>

#include "core/knob.h"
#include "data/low_rank.h"
#include "init/complete.h"
#include "models/measure.h"
#include "search/batch.h"

namespace nonneg {
namespace {

class Job {
 public:
  Job(Order order, const Workers& workers)
      : order_(std::move(order)), problem_(order_.problem), x_(problem_.data->summary()), best_(order_.runs) {
    const bool plain = problem_.loss.is_squares() && x_.complete;
    const bool semi = problem_.any_sign.rows;
    const bool computed = order_.start != Start::given && order_.start != Start::random;
    if (semi || computed || (order_.runs > 1 && warms_up())) {
      const Accuracy accuracy = order_.start == Start::shifted_svd ? Accuracy::best
                                : semi && plain                    ? Accuracy::good
                                                                   : Accuracy::rough;
      spectrum_ = leading_spectrum(*problem_.data, order_.rank, accuracy, workers);
    }
    if (semi && plain) svd_error_ = spectrum_.error;
    first_ = bare_start(order_.start, 0, workers);
    make_sketch(workers);
    complete(order_.start, first_, workers);
    set_penalty(workers);
  }

  Index runs() const { return order_.runs; }
  double cost() const { return x_.work() * static_cast<double>(order_.rank); }

  void run(Index index, const Workers& workers) {
    best_.attempt(index, [&] {
      // A deterministic start would only repeat itself.
      const Start kind = index == 0 || order_.start == Start::kmeans ? order_.start : Start::random;
      Factors start = index == 0 ? std::move(first_) : bare_start(kind, index, workers);
      if (index > 0) complete(kind, start, workers);
      Problem problem = problem_;
      if (kind != Start::given) warm_up(start, workers);
      if (order_.runs == 1) sketch_.reset();
      if (problem.loss.family == Loss::Family::lp) {
        problem.loss.smoothing = first_smoothing(kind, start, workers);
      }
      return fit_from(problem, std::move(start), workers);
    });
  }

  Outcome outcome() {
    return {best_.take(), best_.objectives(), ridge_, l1_scale_, svd_error_, spectrum_.exact};
  }

 private:
  Factors bare_start(Start kind, Index index, const Workers& workers) {
    const Random random = order_.random.stream(index);
    switch (kind) {
      case Start::given:
        return std::move(order_.given);
      case Start::nndsvd:
        return nndsvd_start(spectrum_, order_.rank);
      case Start::kmeans:
        return kmeans_start(x_, spectrum_, order_.rank, random, workers);
      case Start::shifted_svd:
        throw Error("The SVD start is not built.");
      case Start::random:
        break;
    }
    return random_start(problem_, order_.rank, random);
  }

  void complete(Start kind, Factors& start, const Workers& workers) const {
    const Data& data = sketch_ && kind != Start::given ? *sketch_ : *problem_.data;
    const bool whole = !start.w.empty() && !start.h.empty();
    const bool lifts = problem_.solver.is_multiplicative(problem_.loss) && (!whole || kind == Start::nndsvd);
    fill_in(problem_, data, start, workers);
    if (problem_.fixed > 0 && kind != Start::given) {
      insert_known(order_.known, start, workers);
      fill_in(problem_, *problem_.data, start, workers);
    }
    if (lifts || (problem_.fixed > 0 && kind != Start::given && problem_.solver.is_multiplicative(problem_.loss))) {
      lift_zeros(problem_, start, workers);
    }
  }

  bool warms_up() const {
    return !problem_.solver.is_published() && problem_.fixed == 0 && order_.strengths.l1.rows == 0 &&
           order_.strengths.l1.columns == 0;
  }

  // The leading singular triplets stand in for the data, if they are much cheaper to iterate on.
  void make_sketch(const Workers& /*workers*/) {
    const auto cost = static_cast<double>((x_.size.rows + x_.size.columns) * (spectrum_.count() + 2 * order_.rank));
    const bool plain = problem_.loss.is_squares() && x_.complete;
    if (spectrum_.count() > 0 && warms_up() && (!plain || knob("SKETCH", 2) * cost < x_.work())) {
      Factor<double> right = spectrum_.vectors.columns.copy();
      right.transform([&](double value, Index r) { return value * spectrum_.values[r]; });
      double squares = 0;
      for (Index r = 0; r < order_.rank; ++r) squares += spectrum_.values[r] * spectrum_.values[r];
      squares = x_.complete ? x_.squares : squares * (1 + spectrum_.error * spectrum_.error);
      sketch_ = make_low_rank({std::move(spectrum_.vectors.rows), std::move(right)}, squares);
    }
    spectrum_.vectors.rows = {};
  }

  void warm_up(Factors& start, const Workers& workers) const {
    if (!sketch_) return;
    Problem problem = problem_;
    problem.data = sketch_.get();
    problem.shards = {};
    problem.loss = {};
    problem.penalty = {ridge_ + order_.strengths.l2};
    problem.control.tol = std::max(problem.control.tol, knob("WTOL", 1e-4));
    problem.control.max_iter = knob("WITER", 100);
    improve(problem, start, workers);
    if (problem_.solver.is_multiplicative(problem_.loss)) lift_zeros(problem_, start, workers);
  }

  // The mean absolute residual of the start.
  double first_smoothing(Start kind, Factors& start, const Workers& workers) const {
    if (kind == Start::given && order_.derived.smoothing) return *order_.derived.smoothing;
    if (kind != Start::given && !sketch_kept()) {
      Problem squares = problem_;
      squares.loss = {};
      squares.solver = {};
      squares.penalty = {ridge_ * x_.observed / x_.cells()};
      squares.control = {1e-3, 30};
      improve(squares, start, workers);
    }
    const double mean = exact_loss(*problem_.data, {Loss::Family::lp, 1}, start.w, start.h, workers) / x_.weight;
    return std::max(x_.weight > 0 ? mean : 0, kLeastSmoothing * x_.root_mean_square());
  }
  bool sketch_kept() const { return spectrum_.count() > 0 && warms_up(); }

  // The steepest slope of the squared error in one item's component, when all of them are 0 and the
  // other factor's components have length 1. A hair more, so that rounding leaves no survivor.
  double zeroing_slope(Side side, const Workers& workers) const {
    const Factor<double>& other = side == Side::rows ? first_.h : first_.w;
    const Matrix gram = inner(other, other, workers);
    double steepest = 0;
    problem_.data->product(side, other, workers).transform([&](double value, Index r) {
      const double size = problem_.any_sign[side] ? std::abs(value) : value;
      if (gram(r, r) > 0) steepest = std::max(steepest, size / std::sqrt(gram(r, r)));
      return value;
    });
    return 2.0001 * steepest;
  }

  void set_penalty(const Workers& workers) {
    const Strengths& strengths = order_.strengths;
    const double observed = x_.observed / x_.cells();
    const double for_semi = problem_.any_sign.rows ? std::max(0.01 * spectrum_.error, 1e-6) : 0;
    ridge_ = strengths.ridge.value_or(std::max(1e-3 * (1 - observed), for_semi));
    const double units = std::pow(x_.root_mean_square(), problem_.loss.power - 2);
    problem_.penalty.squares = (ridge_ + strengths.l2) * observed * units;
    for (const Side side : {Side::rows, Side::columns}) {
      if (strengths.l1[side] == 0) continue;
      const std::optional<BySide<double>>& earlier = order_.derived.l1_scale;
      l1_scale_[side] = earlier && (*earlier)[side] > 0 ? (*earlier)[side] : zeroing_slope(side, workers);
      problem_.penalty.absolutes[side] = strengths.l1[side] * l1_scale_[side] * units;
    }
  }

  Order order_;
  Problem problem_;
  const Summary& x_;
  Spectrum spectrum_;
  std::unique_ptr<Data> sketch_;
  Factors first_;
  double ridge_ = 0;
  BySide<double> l1_scale_ = {0, 0};
  std::optional<double> svd_error_;
  BestRun<Fit> best_;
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
  std::vector<Outcome> outcomes;
  outcomes.reserve(jobs.size());
  for (Job& job : jobs) outcomes.push_back(job.outcome());
  return outcomes;
}

}  // namespace nonneg
