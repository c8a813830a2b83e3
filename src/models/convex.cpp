// Convex NMF (Ding, Li and Jordan, 2010): minimise |x - x m h|^2 over m, h >= 0.
//
// Their multiplicative updates need the positive and negative parts of x'x. This needs only
// products with it: h takes a least-squares step, and m an extrapolated step of projected gradient.
// Since h can absorb any scale, each column of m is held on a simplex, over the columns of x at
// length 1. Steps along it do not feel the data's mean, which would keep them very short.
#include <numeric>

#include "core/random.h"
#include "linalg/elementwise.h"
#include "linalg/inverse.h"
#include "models/constrained.h"
#include "models/scores.h"

namespace nonneg {
namespace {

// A column's share in one component: where it is, and where a free step would take it.
struct Share {
  Index column;
  double now;
  double target;
};

// The t by which the targets exceed it by 1 in all. Of only some shares, it is a lower bound.
double level(const Share* begin, const Share* end) {
  const auto add = [](double sum, const Share& share) { return sum + share.target; };
  return (std::accumulate(begin, end, 0.0, add) - 1) / static_cast<double>(end - begin);
}

// Moves the targets to the nearest point of the simplex (Michelot, 1986).
void project(std::vector<Share>& shares) {
  double top = -HUGE_VAL;
  for (const Share& share : shares) top = std::max(top, share.target);
  for (Share& share : shares) share.target -= top;  // or a long step would round the 1 away
  Share* const begin = shares.data();
  double cut = 0;
  for (Share *end = begin + shares.size(), *before = nullptr; end != before;) {
    cut = level(begin, before = end);
    end = std::partition(begin, end, [=](const Share& share) { return share.target >= cut; });
  }
  for (Share& share : shares) share.target = std::max(share.target - cut, 0.0);
}

Terms ridge_terms(const Matrix& gram, double ridge) {
  Terms terms(gram.rows());
  for (Index r = 0; r < gram.rows(); ++r) terms.squares[r] = ridge * gram(r, r);
  return terms;
}

// Scales each component to a weighted sum of 1, and returns the sums that they had. One that had
// none becomes even.
Vector make_convex(Factor<double>& m, const Vector& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  Vector sums(m.rank());
  for (Index r = 0; r < m.rank() && total > 0; ++r) {
    for (Index j = 0; j < m.size(); ++j) sums[r] += weights[j] * m(j, r);
    for (Index j = 0; j < m.size(); ++j) {
      m(j, r) = weights[j] == 0 ? 0 : sums[r] > 0 ? m(j, r) / sums[r] : 1 / total;
    }
  }
  return sums;
}

class Convex final : public Model {
 public:
  Convex(const Problem& problem, const ColumnGram& gram, Factor<double> m, const Workers& workers)
      : data_(*problem.data), gram_(gram), ridge_(problem.penalty.squares), workers_(workers) {
    for (const Margin& column : data_.summary().margins.columns) {
      if (column.squares > 0) nonzero_.push_back(length(lengths_));
      lengths_.push_back(std::sqrt(column.squares));
    }
    make_convex(m, lengths_);
    kept_.h = best_scores(data_.product(Side::rows, m, workers));
    kept_.p = gram.times(m, workers);
    kept_.m = std::move(m);
    stop_moving();
  }

  double step(double extrapolation) override {
    const auto onward = [=](double now, double then) { return now + extrapolation * (now - then); };
    const Factor<double> m = combine(kept_.m, earlier_.m, onward);
    Factor<double> p = combine(kept_.p, earlier_.p, onward);
    improve_scores(inner(m, p, workers_), p);

    Matrix scores = inner(trial_.h, trial_.h, workers_);
    for (Index r = 0; r < m.rank(); ++r) scores(r, r) *= 1 + ridge_;
    const Factor<double> gradient =
        combine(multiply(p, scores, workers_), gram_.times(trial_.h, workers_), std::minus<>());
    for (curvature_ = std::max(0.9 * curvature_, 1e-12);; curvature_ *= 2) {
      const double distance = descend(m, gradient, scores);
      trial_.p = gram_.times(trial_.m, workers_);
      const Matrix moved = inner(combine(trial_.m, m, std::minus<>()),
                                 combine(trial_.p, p, std::minus<>()), workers_);
      if (!(dot(moved, scores) > curvature_ * distance + gram_resolution(data_))) break;
    }
    return data_.summary().squares - 2 * dot(trial_.p, trial_.h) +
           dot(inner(trial_.m, trial_.p, workers_), scores);
  }

  void accept() override { earlier_ = std::exchange(kept_, std::move(trial_)); }
  void reject() override { stop_moving(); }
  double resolution(double /*objective*/) const override { return gram_resolution(data_); }

  Formed finish(bool converged) {
    scale_components(kept_.h, make_convex(kept_.m, Vector(lengths_.size(), 1)));
    Factor<double> w = data_.product(Side::rows, kept_.m, workers_);
    Factor<double> h = converged ? best_scores(w) : std::move(kept_.h);
    return {{std::move(w), std::move(h)}, {}, std::move(kept_.m), converged};
  }

 private:
  struct Point {
    Factor<double> m;
    Factor<double> p;  // x'x m
    Factor<double> h;
  };

  void stop_moving() { earlier_ = {kept_.m.copy(), kept_.p.copy(), {}}; }

  Factor<double> best_scores(const Factor<double>& w) const {
    const Terms terms = ridge_terms(inner(w, w, workers_), ridge_);
    return solve_items(data_, Side::columns, w, {}, terms, workers_);
  }

  void improve_scores(const Matrix& basis, Factor<double>& p) {
    const Effort effort = {4, collinearity(basis) > 100};
    const auto step = shared_gram_step<double>(basis, ridge_terms(basis, ridge_), effort, false);
    trial_.h = kept_.h.copy();
    const auto cost = static_cast<double>(8 * p.rank() * p.block_size());
    for_blocks(workers_, p.blocks(), cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        step->improve({b, p.block(b), nullptr, nullptr}, p.lanes(b), trial_.h.block(b));
      }
    });
  }

  // Sets the trial m, and returns its squared distance from `m` in the step's metric.
  double descend(const Factor<double>& m, const Factor<double>& gradient, const Matrix& scores) {
    trial_.m = Factor<double>::zeros(m.size(), m.rank());
    if (nonzero_.empty()) return 0;
    const Random random(random_.bits());
    Vector distances(m.rank());
    workers_.for_work(40 * static_cast<double>(padded_size(m))).for_each(m.rank(), [&](Index r) {
      if (scores(r, r) == 0) {  // no sample uses the component, so it may try another place
        const Index j = nonzero_[random.stream(r).below(length(nonzero_))];
        trial_.m(j, r) = 1 / lengths_[j];
        return;
      }
      std::vector<Share> shares = candidates(m, gradient, r, 1 / (curvature_ * scores(r, r)));
      project(shares);
      double squares = 0;
      for (const Share& share : shares) {
        trial_.m(share.column, r) = share.target / lengths_[share.column];
        squares += (share.target - share.now) * (share.target - share.now);
      }
      distances[r] = scores(r, r) * squares;
    });
    return std::accumulate(distances.begin(), distances.end(), 0.0);
  }

  // The columns that a component uses, which are few, and those that could join them.
  std::vector<Share> candidates(const Factor<double>& m, const Factor<double>& gradient, Index r,
                                double step) const {
    std::vector<Share> shares;
    const auto add_where = [&](const auto& joins) {
      for (Index b = 0; b < m.blocks(); ++b) {
        const double* const values = m.block(b) + r * kLanes;
        const double* const slopes = gradient.block(b) + r * kLanes;
        const double* const sizes = &lengths_[b * kLanes];
        for (Index lane = 0, lanes = m.lanes(b); lane < lanes; ++lane) {
          if (!joins(values[lane], slopes[lane], sizes[lane])) continue;
          const double now = sizes[lane] * values[lane];
          shares.push_back({b * kLanes + lane, now, now - step * slopes[lane] / sizes[lane]});
        }
      }
    };
    add_where([](double value, double, double) { return value != 0; });
    const double steep = -level(shares.data(), shares.data() + shares.size()) / step;
    add_where([=](double value, double slope, double size) {
      return slope < steep * size && value == 0 && size > 0;
    });
    return shares;
  }

  const Data& data_;
  const ColumnGram& gram_;
  double ridge_;
  Workers workers_;
  Vector lengths_;  // of the columns of x
  std::vector<Index> nonzero_;
  Point kept_;
  Point earlier_;
  Point trial_;
  double curvature_ = 1;
  Random random_{0};
};

}  // namespace

ColumnGram::ColumnGram(const Data& data, Index rank, const Workers& workers) : data_(data) {
  constexpr double kProducts = 500;  // fewer than a fit takes
  const Summary& x = data.summary();
  const Index size = x.size.columns;
  const auto columns = static_cast<double>(size);
  if (columns * columns > x.nonzero) return;
  if (x.cells() * columns > kProducts * x.work() * static_cast<double>(rank)) return;
  const auto panels = data.panels(Side::columns, workers);
  if (!panels) return;
  values_ = panel_gram(*panels, workers);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < j; ++i) values_(i, j) = values_(j, i);
  }
  held_ = make_data(DenseMatrix{size, size, values_.data(), nullptr}, {Side::columns, 1}, workers);
}

Factor<double> ColumnGram::times(const Factor<double>& a, const Workers& workers) const {
  if (held_) return held_->product(Side::columns, a, workers);
  return data_.product(Side::columns, data_.product(Side::rows, a, workers), workers);
}

Formed fit_convex(const Problem& problem, const ColumnGram& gram, Formed start, Loop& loop,
                  const Workers& workers) {
  Convex model(problem, gram, std::move(start.mixing.empty() ? start.factors.h : start.mixing),
               workers);
  return model.finish(loop.run(model, false) == Stop::converged);
}

}  // namespace nonneg
