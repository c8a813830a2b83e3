// Alternating projected gradient (Lin, 2007): h <- max(0, h - a * gradient), some times over, and
// then the same for w. One length a serves a whole factor, so this is no step on blocks of items.
// The rules for a are those of Chouh's thesis, 2.4.2. They begin from 1 / L, where L bounds the
// curvature, so that they do not depend on the data's units.
#include "models/gradient.h"

#include <numeric>

#include "linalg/elementwise.h"
#include "models/measure.h"

namespace nonneg {
namespace {

using Items = Factor<double>;

// Half of one side's objective: the sum over its items of h'Gh / 2 - b'h, and half the terms.
class Quadratic {
 public:
  Quadratic(const Data& data, Side side, const Items& other, const Matrix& gram, Terms terms,
            const Workers& workers)
      : terms_(std::move(terms)),
        workers_(workers),
        shared_(data.summary().complete),
        gram_(gram),
        b_(data.size(side), other.rank()),
        grams_(shared_ ? 0 : b_.size(), pair_count(other.rank())) {
    const Visitor<double> keep = [&](const BlockSums<double>& sums) {
      std::copy_n(sums.first, b_.block_size(), b_.block(sums.block));
      if (!shared_) std::copy_n(sums.second, grams_.block_size(), grams_.block(sums.block));
    };
    const Request request = {shared_ ? Sums::product : Sums::quadratic, {}};
    data.sums(side, other, Pass<double>{request, nullptr, workers, keep});
    for (Index r = 0; r < b_.rank(); ++r) {
      gram_(r, r) += terms_.squares[r];
      for (Index i = 0; i < grams_.size(); ++i) grams_(i, pair_index(r, r)) += terms_.squares[r];
    }
  }

  // Of all but the absolutes.
  Items gradient(const Items& h) const { return combine(times(h), b_, std::minus<>()); }
  double curvature(const Items& move) const { return dot(move, times(move)); }

  // The largest sum of a row of any |G|.
  double curvature_bound() const {
    double bound = 0;
    for (Index i = 0; i < (shared_ ? 1 : b_.size()); ++i) {
      for (Index r = 0; r < b_.rank(); ++r) {
        double sum = 0;
        for (Index l = 0; l < b_.rank(); ++l) {
          sum += std::abs(shared_ ? gram_(r, l) : grams_(i, pair_index(r, l)));
        }
        bound = std::max(bound, sum);
      }
    }
    return bound;
  }

  // From h to where a step of this length ends, within the constraints.
  Items move(const Items& h, const Items& gradient, double step) const {
    return each_free(h, gradient, [&](double value, double slope, double absolute) {
      const double up = std::max(value - step * (slope + absolute), 0.0);
      const double down = terms_.any_sign ? std::min(value - step * (slope - absolute), 0.0) : 0;
      return up + down - value;
    });
  }

  // The direction of a very short step.
  Items tangent(const Items& h, const Items& gradient) const {
    return each_free(h, gradient, [&](double value, double slope, double absolute) {
      if (value != 0) return -slope - std::copysign(absolute, value);
      return std::max(-slope - absolute, 0.0) +
             (terms_.any_sign ? std::min(absolute - slope, 0.0) : 0);
    });
  }

  // The change that a move makes, but for its curvature.
  double linear_change(const Items& h, const Items& gradient, const Items& move) const {
    const Items absolutes = each_free(h, move, [](double value, double by, double absolute) {
      return absolute * (std::abs(value + by) - std::abs(value));
    });
    return std::reduce(absolutes.block(0), absolutes.block(0) + padded_size(h),
                       dot(gradient, move));
  }

  // The loss, less the data's sum of squares, given the gradient and the Gram matrix of h.
  double loss(const Items& h, const Items& gradient, const Matrix& own) const {
    double value = dot(h, gradient) - dot(h, b_);
    for (Index r = 0; r < h.rank(); ++r) value -= terms_.squares[r] * own(r, r);
    return value;
  }

 private:
  Items times(const Items& h) const {
    if (shared_) return multiply(h, gram_, workers_);
    Items result = Items::zeros(h.size(), h.rank());
    const auto cost = static_cast<double>(4 * h.rank() * h.block_size());
    for_blocks(workers_, h.blocks(), cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        for (Index r = 0; r < h.rank(); ++r) {
          double sums[kLanes] = {};
          for (Index l = 0; l < h.rank(); ++l) {
            const double* const gram = grams_.block(b) + pair_index(r, l) * kLanes;
            const double* const values = h.block(b) + l * kLanes;
            for (Index lane = 0; lane < kLanes; ++lane) sums[lane] += gram[lane] * values[lane];
          }
          std::copy_n(sums, kLanes, result.block(b) + r * kLanes);
        }
      }
    });
    return result;
  }

  // entry(a's, b's, the weight of the absolute value), and 0 in the fixed components.
  template <class Entry>
  Items each_free(const Items& a, const Items& b, const Entry& entry) const {
    Items result(a.size(), a.rank());
    for (Index block = 0; block < a.blocks(); ++block) {
      double* const out = result.block(block);
      const double* const first = a.block(block);
      const double* const second = b.block(block);
      std::fill_n(out, terms_.first_free * kLanes, 0);
      for (Index at = terms_.first_free * kLanes; at < a.block_size(); ++at) {
        out[at] = entry(first[at], second[at], terms_.absolutes[at / kLanes]);
      }
    }
    return result;
  }

  Terms terms_;
  Workers workers_;
  bool shared_;
  Matrix gram_;
  Items b_;
  Items grams_;  // of each item, unless they share one
};

// The steps that start at one point.
class Path {
 public:
  Path(const Quadratic& quadratic, const Items& h, const Items& gradient)
      : quadratic_(quadratic), h_(h), gradient_(gradient) {}

  // Lin's Algorithm 4: the last length, times or over 10 until it is the longest that gains at
  // least 1% of what its slope promises.
  double armijo(double step) const {
    Trial trial = at(step);
    if (!trial.suffices()) {
      for (int turn = 0; turn < kMostTurns && !trial.suffices(); ++turn) trial = at(step /= 10);
      return step;
    }
    for (int turn = 0; turn < kMostTurns; ++turn, step *= 10) {
      const Trial longer = at(10 * step);
      if (!longer.suffices() || longer.linear == trial.linear) break;
      trial = longer;
    }
    return step;
  }

  // The lowest point of the parabola that the objective follows until it meets a bound.
  double parabola() const { return descending(vertex()); }

  double golden_section() const {
    constexpr double kRatio = 0.6180339887498949;
    double low = 0;
    double high = 4 * vertex();
    double left = at((1 - kRatio) * high).change();
    double right = at(kRatio * high).change();
    for (int turn = 0; turn < kMostTurns; ++turn) {
      if (left <= right) {
        high = low + kRatio * (high - low);
        right = std::exchange(left, at(high - kRatio * (high - low)).change());
      } else {
        low = high - kRatio * (high - low);
        left = std::exchange(right, at(low + kRatio * (high - low)).change());
      }
    }
    return descending((low + high) / 2);
  }

 private:
  static constexpr int kMostTurns = 20;

  struct Trial {
    double linear;
    double curvature;

    double change() const { return linear + curvature / 2; }
    bool suffices() const { return change() <= 0.01 * linear; }
  };

  Trial at(double step) const {
    const Items move = quadratic_.move(h_, gradient_, step);
    return {quadratic_.linear_change(h_, gradient_, move), quadratic_.curvature(move)};
  }

  double vertex() const {
    const Items tangent = quadratic_.tangent(h_, gradient_);
    const double curvature = quadratic_.curvature(tangent);
    return curvature > 0 ? dot(tangent, tangent) / curvature : 0;
  }

  // The projection can turn a good step into a rise.
  double descending(double step) const {
    for (int turn = 0; turn < 3 * kMostTurns; ++turn, step /= 2) {
      if (at(step).change() <= 0) return step;
    }
    return 0;
  }

  const Quadratic& quadratic_;
  const Items& h_;
  const Items& gradient_;
};

// Every step descends, so none is ever taken back.
class ProjectedGradient final : public Model {
 public:
  ProjectedGradient(const Problem& problem, Factors& factors, const Workers& workers)
      : problem_(problem),
        factors_(factors),
        workers_(workers),
        moments_{problem.penalty.moments(factors.w, workers),
                 problem.penalty.moments(factors.h, workers)} {}

  double step(double /*extrapolation*/) override {
    improve(Side::columns, factors_.h, factors_.w);
    const double loss = improve(Side::rows, factors_.w, factors_.h);
    return loss + problem_.penalty.value(moments_.rows, moments_.columns);
  }

  void accept() override {}
  void reject() override {}
  double resolution(double /*objective*/) const override { return gram_resolution(*problem_.data); }

 private:
  // Returns the new loss.
  double improve(Side side, Items& own, const Items& other) {
    using Rule = Solver::Rule;
    const Solver& solver = problem_.solver;
    const Moments& others = moments_[opposite(side)];
    const Quadratic quadratic(*problem_.data, side, other, others.gram,
                              problem_.terms(side, moments_[side], others), workers_);
    const double bound = quadratic.curvature_bound();
    double step = bound > 0 ? solver.step_size / bound : 0;
    Items gradient = quadratic.gradient(own);
    for (Index turn = 0; turn < solver.inner_steps; ++turn) {
      workers_.watch().poll();
      const Path path(quadratic, own, gradient);
      if (solver.rule == Rule::armijo) step = path.armijo(step);
      if (solver.rule == Rule::parabola) step = path.parabola();
      if (solver.rule == Rule::golden) step = path.golden_section();
      own = combine(own, quadratic.move(own, gradient, step), std::plus<>());
      gradient = quadratic.gradient(own);
    }
    moments_[side] = problem_.penalty.moments(own, workers_);
    return problem_.data->summary().squares + quadratic.loss(own, gradient, moments_[side].gram);
  }

  const Problem& problem_;
  Factors& factors_;
  Workers workers_;
  BySide<Moments> moments_;
};

}  // namespace

Stop descend_gradients(const Problem& problem, Factors& factors, Loop& loop,
                       const Workers& workers) {
  ProjectedGradient model(problem, factors, workers);
  return loop.run(model, false);
}

}  // namespace nonneg
