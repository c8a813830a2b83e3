// Non-negative vectors are orthogonal only if no item is in two of them. So both models here give
// each item to one component, at the best scale, and then solve for what the components are.
//   Orthogonal NMF, by the EM of Pompili, Gillis, Absil and Glineur (2014):
//     |x - w h|^2 with h h' diagonal.
//   Tri-factorization (Ding, Li, Peng and Park, 2006), by that step on each side in turn:
//     |x - w s h|^2 with w'w = I and h h' = I, which at s = w'x h' is |x|^2 - |s|^2.
#include "linalg/elementwise.h"
#include "models/constrained.h"

namespace nonneg {
namespace {

constexpr Index kNone = -1;

// Keeps each item's largest value, if it is positive, and returns where that is.
std::vector<Index> keep_largest(Factor<double>& scores) {
  std::vector<Index> labels(scores.size(), kNone);
  for (Index b = 0; b < scores.blocks(); ++b) {
    double top[kLanes];
    double best[kLanes];
    kernels<double>().largest(scores.block(b), scores.rank(), top, best);
    std::fill_n(scores.block(b), scores.block_size(), 0);
    for (Index lane = 0; lane < scores.lanes(b); ++lane) {
      const Index item = b * kLanes + lane;
      if (top[lane] <= 0) continue;
      labels[item] = static_cast<Index>(best[lane]);
      scores(item, labels[item]) = top[lane];
    }
  }
  return labels;
}

// From the items' projections on directions of length 1, to orthonormal components. One that would
// be empty takes the item that gains most by it: `attainable` is the square that each could
// explain.
void assign(Factor<double>& scores, const std::function<double(Index)>& attainable) {
  std::vector<Index> labels = keep_largest(scores);
  std::vector<Index> sizes(scores.rank());
  for (const Index label : labels) {
    if (label != kNone) ++sizes[label];
  }
  for (Index r = 0; r < scores.rank(); ++r) {
    if (sizes[r] > 0) continue;
    Index worst = kNone;
    double most = 0;
    for (Index item = 0; item < scores.size(); ++item) {
      const Index label = labels[item];
      if (label != kNone && sizes[label] == 1) continue;
      const double score = label == kNone ? 0 : scores(item, label);
      const double gain = (1 - 1e-12) * attainable(item) - score * score;
      if (gain <= most) continue;
      worst = item;
      most = gain;
    }
    if (worst == kNone) break;
    if (const Index label = std::exchange(labels[worst], r); label != kNone) {
      scores(worst, label) = 0;
      --sizes[label];
    }
    scores(worst, r) = 1;
    sizes[r] = 1;
  }
  make_unit(scores);
}

Factor<double> orthonormal_from(Factor<double> memberships) {
  make_unit(memberships);
  keep_largest(memberships);
  make_unit(memberships);
  return memberships;
}

// Every step descends, so none is ever taken back.
class Assigning : public Model {
 public:
  Assigning(const Data& data, const Workers& workers) : data_(data), workers_(workers) {}

  void accept() final {}
  void reject() final {}
  double resolution(double /*objective*/) const final { return gram_resolution(data_); }

 protected:
  const Data& data_;
  Workers workers_;
};

class Orthogonal final : public Assigning {
 public:
  Orthogonal(const Data& data, Factors start, const Workers& workers)
      : Assigning(data, workers), w_(std::move(start.w)) {
    if (w_.empty()) solve_basis(orthonormal_from(std::move(start.h)));
    make_unit(w_);
  }

  double step(double /*extrapolation*/) override {
    const Summary& x = data_.summary();
    Factor<double> h = data_.product(Side::columns, w_, workers_);
    assign(h, [&](Index j) { return x.margins.columns[j].squares; });
    solve_basis(h);
    const double explained = dot(w_, w_);
    make_unit(w_);
    return x.squares - explained;
  }

  Factors finish() {
    Factor<double> h = orthogonal_scores(data_, w_, workers_);
    return {std::move(w_), std::move(h)};
  }

 private:
  void solve_basis(const Factor<double>& h) {
    w_ = data_.product(Side::rows, h, workers_);
    keep_positive(w_);
  }

  Factor<double> w_;
};

class Tri final : public Assigning {
 public:
  Tri(const Data& data, Factors start, const Workers& workers)
      : Assigning(data, workers),
        factors_{orthonormal_from(std::move(start.w)), orthonormal_from(std::move(start.h))} {
    solve_core(data.product(Side::columns, factors_.rows, workers), factors_.columns);
  }

  double step(double /*extrapolation*/) override {
    improve(Side::rows);
    improve(Side::columns);
    return data_.summary().squares - dot(core_, core_);
  }

  Formed finish(bool converged) {
    Factor<double> core(core_);
    make_unit(core);
    const Factor<double> basis = multiply(factors_.rows, core.to_matrix(), workers_);
    Factor<double> h = orthogonal_scores(data_, basis, workers_);
    scale_components(core, make_unit(h));
    return {{std::move(factors_.rows), std::move(h)}, core.to_matrix(), {}, converged};
  }

 private:
  // The core has a column for each component of the side that was improved last.
  void improve(Side side) {
    const Factor<double> reduced = data_.product(side, factors_[opposite(side)], workers_);
    Factor<double> directions(core_.transposed());
    make_unit(directions);
    factors_[side] = multiply(reduced, directions.to_matrix(), workers_);
    assign(factors_[side], [&](Index item) {
      double squares = 0;
      for (Index r = 0; r < reduced.rank(); ++r) {
        squares += reduced(item, r) * std::max(reduced(item, r), 0.0);
      }
      return squares;
    });
    solve_core(reduced, factors_[side]);
  }

  void solve_core(const Factor<double>& reduced, const Factor<double>& own) {
    core_ = inner(reduced, own, workers_);
    for (double& entry : core_) entry = std::max(entry, 0.0);
  }

  BySide<Factor<double>> factors_;
  Matrix core_;
};

}  // namespace

Factor<double> orthogonal_scores(const Data& data, const Factor<double>& w,
                                 const Workers& workers) {
  Factor<double> h = data.product(Side::columns, w, workers);
  keep_largest(h);
  return h;
}

Formed fit_orthogonal(const Data& data, Factors start, Loop& loop, const Workers& workers) {
  Orthogonal model(data, std::move(start), workers);
  const bool converged = loop.run(model, false) == Stop::converged;
  return {model.finish(), {}, {}, converged};
}

Formed fit_tri(const Data& data, Factors start, Loop& loop, const Workers& workers) {
  Tri model(data, std::move(start), workers);
  return model.finish(loop.run(model, false) == Stop::converged);
}

}  // namespace nonneg
