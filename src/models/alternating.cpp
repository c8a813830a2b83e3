// One iteration with extrapolation, after Ang and Gillis (2019):
//   h is improved against the leading w, and extrapolated;
//   w is improved against that h, which gives the objective, and extrapolated to lead again.
#include "models/alternating.h"

#include <numeric>

#include "core/random.h"
#include "models/checkpoints.h"
#include "models/columns.h"
#include "models/gradient.h"

namespace nonneg {
namespace {

template <class T>
class Alternating final : public Model {
 public:
  Alternating(Problem& problem, bool by_residuals, Factors& start, const Workers& workers)
      : problem_(problem),
        x_(problem.data->summary()),
        by_residuals_(by_residuals),
        workers_(workers),
        kept_(start.w.release<T>(&workers)),
        lead_(kept_.copy(&workers)),
        trial_(kept_.size(), kept_.rank()),
        kept_h_(problem.penalty.moments(start.h, workers)),
        columns_(make_columns(problem, start.h.release<T>(&workers), workers)) {}

  double step(double extrapolation) override {
    const Moments w = problem_.penalty.moments(lead_, workers_);
    HalfStep scores = half_step(Side::columns, kept_h_, w, extrapolation);
    if (smoothing_may_fall()) {
      scores.request.with_loss = true;
      scores.request.split = lower_smoothing() / problem_.smoothing_floor;
    }
    const PassResult result = columns_->pass(lead_, scores, request(true));
    trial_h_ = result.moments;
    residuals_are_small_ = problem_.smoothing_floor == 0 || result.votes > 0;

    size_ = 0;
    for (Index r = 0; r < kept_.rank(); ++r) size_ += w.gram(r, r) * trial_h_.gram(r, r);
    const HalfStep basis = half_step(Side::rows, w, trial_h_, extrapolation);
    const double value = improve_basis(basis) + problem_.penalty.offset(Side::rows, w, trial_h_);
    if (!by_residuals_) return basis.request.sums == Sums::product ? x_.squares + value : value;
    return columns_->loss(trial_, problem_.loss) +
           problem_.penalty.value(problem_.penalty.moments(trial_, workers_), trial_h_);
  }

  void accept() override {
    std::swap(kept_, trial_);
    std::swap(kept_h_, trial_h_);
    columns_->accept();
    if (smoothing_may_fall() && residuals_are_small_) problem_.loss.smoothing = lower_smoothing();
    if (!problem_.solver.is_published() && !problem_.penalty.has_absolutes()) revive();
  }

  void reject() override {
    lead_.assign(kept_);
    columns_->reject();
  }

  void rest(const Trace& so_far) override {
    if (problem_.checkpoints == nullptr) return;
    problem_.checkpoints->offer([&] {
      Factors now = {kept_.template copy<double>(), columns_->kept().template release<double>()};
      return fit_so_far(problem_, std::move(now), so_far, workers_);
    });
  }

  double resolution(double objective) const override {
    constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
    const Sums sums = request(true).sums;
    if (sums == Sums::product && !by_residuals_) return kEpsilon * std::max(x_.squares, size_);
    if (sums == Sums::ratio) return kEpsilon * problem_.zero_fit();
    // Lp's weights span the ratio of the residuals to the smoothing, squared.
    const Loss& loss = problem_.loss;
    if (!loss.is_squares() && loss.smoothing < 1e3 * kEpsilon * x_.root_mean_square())
      return objective;
    return 4 * kEpsilon * std::sqrt(objective * problem_.zero_fit());
  }

  Factors release() {
    lead_ = {};
    trial_ = {};
    Factor<T> h = columns_->release();
    columns_.reset();
    return {kept_.template release<double>(&workers_), h.template release<double>(&workers_)};
  }

 private:
  Request request(bool with_value) const {
    return request_for(problem_.solver, problem_.loss, x_.complete, with_value);
  }

  HalfStep half_step(Side side, const Moments& own, const Moments& other,
                     double extrapolation) const {
    const bool with_value = side == Side::rows;
    return {side,
            problem_.solver,
            request(with_value),
            with_value,
            problem_.any_sign.rows,
            problem_.terms(side, own, other),
            other.gram,
            x_.work() / static_cast<double>(x_.size[side]),
            extrapolation};
  }

  double improve_basis(const HalfStep& half) {
    const std::unique_ptr<Step<T>> step = columns_->row_step(half);
    Vector values(kept_.blocks());
    columns_->row_sums(lead_, half.request, [&](const BlockSums<T>& sums) {
      const Index b = sums.block;
      std::copy_n(lead_.block(b), lead_.block_size(), trial_.block(b));
      values[b] = step->improve(sums, kept_.lanes(b), trial_.block(b));
      extrapolate(half, kept_.block(b), trial_.block(b), lead_.block(b));
    });
    return std::accumulate(values.begin(), values.end(), 0.0);
  }

  // A smoothing that falls quickly, or far below the residuals, freezes the fit where it stands.
  double lower_smoothing() const {
    return (problem_.solver.is_published() ? 0.8 : 0.97) * problem_.loss.smoothing;
  }
  bool smoothing_may_fall() const {
    return problem_.loss.family == Loss::Family::lp &&
           problem_.loss.smoothing > kLeastSmoothing * x_.root_mean_square();
  }

  // A component whose scores are all 0 adds nothing, whatever its basis vector. So that vector is
  // drawn afresh, mostly small, until the residuals of some columns lie along it.
  void revive() {
    for (Index r = problem_.fixed; r < lead_.rank(); ++r) {
      if (kept_h_.gram(r, r) > 0) continue;
      const double scale = 1 / std::sqrt(static_cast<double>(lead_.size()));
      for (Index i = 0; i < lead_.size(); ++i) {
        const double draw = random_.uniform();
        lead_(i, r) = static_cast<T>(scale * draw * draw * draw * draw);
      }
    }
  }

  Problem& problem_;
  const Summary& x_;
  bool by_residuals_;
  Workers workers_;
  Factor<T> kept_;
  Factor<T> lead_;
  Factor<T> trial_;
  Moments kept_h_;
  Moments trial_h_;
  std::unique_ptr<Columns<T>> columns_;
  double size_ = 0;  // the components' sums of squares, which exceed the data's if they cancel
  bool residuals_are_small_ = false;
  Random random_{0};
};

template <class T>
Stop run(Problem& problem, bool by_residuals, bool refinable, Factors& factors, Loop& loop,
         const Workers& workers) {
  Alternating<T> model(problem, by_residuals, factors, workers);
  const Stop stop = loop.run(model, refinable);
  factors = model.release();
  return stop;
}

}  // namespace

Stop alternate(Problem& problem, Precision precision, bool refinable, Factors& factors, Loop& loop,
               const Workers& workers) {
  if (problem.solver.kind == Solver::Kind::pg) {
    return descend_gradients(problem, factors, loop, workers);
  }
  if (precision == Precision::single) {
    return run<float>(problem, false, refinable, factors, loop, workers);
  }
  return run<double>(problem, precision == Precision::residuals, refinable, factors, loop, workers);
}

}  // namespace nonneg
