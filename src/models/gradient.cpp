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

double positive_part(double value) { return (value + std::abs(value)) / 2; }

// What a move does to the objective.
struct Trial {
  double linear = 0;
  double curvature = 0;
  double squares = 0;  // of the move itself

  double change() const { return linear + curvature / 2; }
  bool suffices() const { return change() <= 0.01 * linear; }
};

// Half of one side's objective: the sum over its items of h'Gh / 2 - b'h, and half the terms. It
// moves h, and keeps the gradient there.
class Quadratic {
 public:
  Quadratic(const Data& data, Side side, Items& h, const Items& other, Matrix gram, Terms terms,
            const Workers& workers)
      : terms_(std::move(terms)),
        workers_(workers),
        h_(h),
        b_(h.size(), h.rank()),
        gradient_(h.size(), h.rank()),
        grams_(data.summary().complete ? 0 : h.size(), pair_count(h.rank())) {
    for (Index r = 0; r < h.rank(); ++r) gram(r, r) += terms_.squares[r];
    gram_ = Items(gram);
    const Visitor<double> keep = [&](const BlockSums<double>& sums) { set_block(sums); };
    const Request request = {shared() ? Sums::product : Sums::quadratic, {}};
    data.sums(side, other, Pass<double>{request, nullptr, workers, keep});
  }

  // The largest sum of a row of any |G|.
  double curvature_bound() const {
    double bound = 0;
    for (Index i = 0; i < (shared() ? 1 : h_.size()); ++i) {
      for (Index r = 0; r < h_.rank(); ++r) {
        double sum = 0;
        for (Index l = 0; l < h_.rank(); ++l) {
          sum += std::abs(shared() ? gram_(r, l) : grams_(i, pair_index(r, l)));
        }
        bound = std::max(bound, sum);
      }
    }
    return bound;
  }

  Trial trial(double step) const { return measure(projected(step)); }

  // Of the direction of a very short step.
  Trial tangent() const {
    return measure([any_sign = terms_.any_sign](double value, double slope, double absolute) {
      if (value != 0) return -slope - std::copysign(absolute, value);
      return positive_part(-slope - absolute) - (any_sign ? positive_part(slope - absolute) : 0);
    });
  }

  void take(double step) {
    for_moves(projected(step), [&](Index b, const double* move) {
      add_product(b, move, gradient_.block(b));
      std::transform(h_.block(b), h_.block(b + 1), move, h_.block(b), std::plus<>());
    });
  }

  // The loss, less the data's sum of squares, given the Gram matrix of h.
  double loss(const Matrix& own) const {
    double value = dot(h_, gradient_) - dot(h_, b_);
    for (Index r = 0; r < h_.rank(); ++r) value -= terms_.squares[r] * own(r, r);
    return value;
  }

 private:
  // From a value to where a step of this length takes it, within the constraints.
  struct Projected {
    double step;
    double signed_part;  // 1 if values may be negative, and otherwise 0

    double operator()(double value, double slope, double absolute) const {
      const double free = value - step * slope;
      return positive_part(free - step * absolute) -
             signed_part * positive_part(-free - step * absolute) - value;
    }
  };

  Projected projected(double step) const { return {step, terms_.any_sign ? 1.0 : 0.0}; }
  bool shared() const { return grams_.empty(); }

  void set_block(const BlockSums<double>& sums) {
    const Index b = sums.block;
    std::copy_n(sums.first, b_.block_size(), b_.block(b));
    if (!shared()) {
      std::copy_n(sums.second, grams_.block_size(), grams_.block(b));
      for (Index at = 0; at < h_.block_size(); ++at) {
        const Index r = at / kLanes;
        grams_.block(b)[pair_index(r, r) * kLanes + at % kLanes] += terms_.squares[r];
      }
    }
    std::transform(b_.block(b), b_.block(b + 1), gradient_.block(b), std::negate<>());
    add_product(b, h_.block(b), gradient_.block(b));
  }

  // out += G values, for the items of one block.
  void add_product(Index b, const double* values, double* out) const {
    const Index rank = h_.rank();
    if (shared()) return kernels<double>().contract(values, rank, gram_.block(0), rank, out);
    for (Index r = 0; r < rank; ++r) {
      double sums[kLanes];
      std::copy_n(out + r * kLanes, kLanes, sums);
      for (Index l = 0; l < rank; ++l) {
        const double* const gram = grams_.block(b) + pair_index(r, l) * kLanes;
        const double* const own = values + l * kLanes;
        for (Index lane = 0; lane < kLanes; ++lane) sums[lane] += gram[lane] * own[lane];
      }
      std::copy_n(sums, kLanes, out + r * kLanes);
    }
  }

  // Calls use(block, its move), where entry(value, slope, the weight of the absolute value) is each
  // free entry's move. Whole moves are never stored: a search tries too many.
  template <class Entry, class Use>
  void for_moves(const Entry& entry, const Use& use) const {
    const auto cost = static_cast<double>((h_.rank() + 20) * h_.block_size());
    for_blocks(workers_, h_.blocks(), cost, [&](Index begin, Index end) {
      Vector move(h_.block_size());
      for (Index b = begin; b < end; ++b) {
        for (Index r = terms_.first_free; r < h_.rank(); ++r) {
          const double* const values = h_.block(b) + r * kLanes;
          const double* const slopes = gradient_.block(b) + r * kLanes;
          const double absolute = terms_.absolutes[r];
          double by[kLanes];
          for (Index lane = 0; lane < kLanes; ++lane) {
            by[lane] = entry(values[lane], slopes[lane], absolute);
          }
          std::copy_n(by, kLanes, &move[r * kLanes]);
        }
        use(b, move.data());
      }
    });
  }

  template <class Entry>
  Trial measure(const Entry& entry) const {
    std::vector<Trial> parts(h_.blocks());
    for_moves(entry, [&](Index b, const double* move) { parts[b] = measure_block(b, move); });
    return std::accumulate(parts.begin(), parts.end(), Trial(), [](Trial a, Trial b) {
      return Trial{a.linear + b.linear, a.curvature + b.curvature, a.squares + b.squares};
    });
  }

  Trial measure_block(Index b, const double* move) const {
    Vector product(h_.block_size());
    add_product(b, move, product.data());
    double linear[kLanes] = {};
    double curvature[kLanes] = {};
    double squares[kLanes] = {};
    for (Index r = 0; r < h_.rank(); ++r) {
      const double* const by = move + r * kLanes;
      const double* const values = h_.block(b) + r * kLanes;
      const double* const slopes = gradient_.block(b) + r * kLanes;
      const double* const curved = &product[r * kLanes];
      const double absolute = terms_.absolutes[r];
      for (Index lane = 0; lane < kLanes; ++lane) {
        const double growth = std::abs(values[lane] + by[lane]) - std::abs(values[lane]);
        linear[lane] += slopes[lane] * by[lane] + absolute * growth;
        curvature[lane] += by[lane] * curved[lane];
        squares[lane] += by[lane] * by[lane];
      }
    }
    const auto total = [](const double* lanes) { return std::reduce(lanes, lanes + kLanes); };
    return {total(linear), total(curvature), total(squares)};
  }

  Terms terms_;
  Workers workers_;
  Items& h_;
  Items b_;
  Items gradient_;  // of all but the absolutes
  Items grams_;     // of each item, unless they share one
  Items gram_;
};

constexpr int kMostTurns = 20;

// Lin's Algorithm 4: the last length, times or over 10 until it is the longest that gains at least
// 1% of what its slope promises.
double armijo(const Quadratic& quadratic, double step) {
  Trial trial = quadratic.trial(step);
  if (!trial.suffices()) {
    for (int turn = 0; turn < kMostTurns && !trial.suffices(); ++turn) {
      trial = quadratic.trial(step /= 10);
    }
    return step;
  }
  for (int turn = 0; turn < kMostTurns; ++turn, step *= 10) {
    const Trial longer = quadratic.trial(10 * step);
    if (!longer.suffices() || longer.linear == trial.linear) break;
    trial = longer;
  }
  return step;
}

// The lowest point of the parabola that the objective follows until it meets a bound.
double vertex(const Quadratic& quadratic) {
  const Trial tangent = quadratic.tangent();
  return tangent.curvature > 0 ? tangent.squares / tangent.curvature : 0;
}

double golden_section(const Quadratic& quadratic) {
  constexpr double kRatio = 0.6180339887498949;
  const auto change = [&](double step) { return quadratic.trial(step).change(); };
  double low = 0;
  double high = 4 * vertex(quadratic);
  double left = change((1 - kRatio) * high);
  double right = change(kRatio * high);
  for (int turn = 0; turn < kMostTurns; ++turn) {
    if (left <= right) {
      high = low + kRatio * (high - low);
      right = std::exchange(left, change(high - kRatio * (high - low)));
    } else {
      low = high - kRatio * (high - low);
      left = std::exchange(right, change(low + kRatio * (high - low)));
    }
  }
  return (low + high) / 2;
}

// The projection can turn a good step into a rise.
double descending(const Quadratic& quadratic, double step) {
  for (int turn = 0; turn < 3 * kMostTurns; ++turn, step /= 2) {
    if (quadratic.trial(step).change() <= 0) return step;
  }
  return 0;
}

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
    Quadratic quadratic(*problem_.data, side, own, other, others.gram,
                        problem_.terms(side, moments_[side], others), workers_);
    const double bound = quadratic.curvature_bound();
    double step = bound > 0 ? solver.step_size / bound : 0;
    for (Index turn = 0; turn < solver.inner_steps; ++turn) {
      if (solver.rule == Rule::armijo) step = armijo(quadratic, step);
      if (solver.rule == Rule::parabola) step = descending(quadratic, vertex(quadratic));
      if (solver.rule == Rule::golden) step = descending(quadratic, golden_section(quadratic));
      quadratic.take(step);
    }
    moments_[side] = problem_.penalty.moments(own, workers_);
    return problem_.data->summary().squares + quadratic.loss(moments_[side].gram);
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
