// Symmetric NMF (Kuang, Ding and Park, 2012): minimise |x - h'h|^2 over h >= 0.
//
// Like theirs, the step is a projected Newton-like one, but with one small matrix for all the
// items. With G = h h', the curvature of the squared error is at most 2 G, apart from a term in the
// residuals, for which a damping d stands in. So the next h minimises, by coordinate descent,
//   z'(2 G + d) z - 2 z'((G + d) h + h x).
// An iteration takes one product with x, and is extrapolated.
#include "core/random.h"
#include "linalg/elementwise.h"
#include "models/constrained.h"

namespace nonneg {
namespace {

class Symmetric final : public Model {
 public:
  Symmetric(const Data& data, Factor<double> h, const Workers& workers)
      : data_(data), workers_(workers), kept_(at(std::move(h))) {
    // The best multiple of the start or, if that is 0, the one that is as large as x.
    const double size = dot(kept_.gram, kept_.gram);
    const double overlap = dot(kept_.h, kept_.product);
    const double square = overlap > 0 ? overlap / size : std::sqrt(data.summary().squares / size);
    scale_components(kept_.h, Vector(kept_.h.rank(), size > 0 ? std::sqrt(square) : 0));
    kept_ = at(std::move(kept_.h));
    solved_ = kept_.h.copy();
  }

  double step(double extrapolation) override {
    for (;; damping_ *= 4) {
      Factor<double> next = solve();
      trial_ = at(combine(next, solved_, [=](double now, double then) {
        return std::max(now + extrapolation * (now - then), 0.0);
      }));
      solved_ = std::move(next);
      const bool rose = trial_.value > kept_.value + 16 * gram_resolution(data_);
      if (extrapolation > 0 || !rose || damping_ > 1e12) return trial_.value;
    }
  }

  void accept() override {
    kept_ = std::move(trial_);
    damping_ = std::max(0.97 * damping_, kLeastDamping);
  }
  void reject() override { solved_.assign(kept_.h); }
  double resolution(double /*objective*/) const override { return gram_resolution(data_); }

  Factors finish() { return {kept_.h.copy(), std::move(kept_.h)}; }

 private:
  static constexpr double kLeastDamping = 1e-6;

  struct Point {
    Factor<double> h;
    Factor<double> product;  // with x
    Matrix gram;
    double value = 0;
  };

  Point at(Factor<double> h) const {
    Factor<double> product = data_.product(Side::columns, h, workers_);
    Matrix gram = inner(h, h, workers_);
    const double value = data_.summary().squares - 2 * dot(h, product) + dot(gram, gram);
    return {std::move(h), std::move(product), std::move(gram), value};
  }

  Factor<double> solve() const {
    const Index rank = kept_.h.rank();
    const double damping = damping_ * *std::max_element(kept_.gram.begin(), kept_.gram.end());
    Matrix gram = kept_.gram;
    for (Index r = 0; r < rank; ++r) gram(r, r) += damping;
    Factor<double> right = combine(multiply(kept_.h, gram, workers_), kept_.product, std::plus<>());
    gram += kept_.gram;
    const auto step = shared_gram_step<double>(gram, Terms(rank), {4, false}, false);
    Factor<double> z = kept_.h.copy();
    const auto cost = static_cast<double>(8 * rank * z.block_size());
    for_blocks(workers_, z.blocks(), cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        step->improve({b, right.block(b), nullptr, nullptr}, z.lanes(b), z.block(b));
      }
    });
    return z;
  }

  const Data& data_;
  Workers workers_;
  Point kept_;
  Point trial_;
  Factor<double> solved_;  // the last solution, before it was extrapolated
  double damping_ = 0.01;  // relative to the largest component
};

}  // namespace

// For a normal vector z, the mean of |(x - x')z|^2 is the sum of the squares of x - x'.
bool is_symmetric(const Data& data, const Workers& workers) {
  Random random(0);
  Factor<double> probe = Factor<double>::zeros(data.size(Side::rows), 1);
  probe.transform([&](double, Index) { return random.normal(); });
  const Factor<double> gap = combine(data.product(Side::rows, probe, workers),
                                     data.product(Side::columns, probe, workers), std::minus<>());
  return dot(gap, gap) <= 1e-14 * data.summary().squares;
}

Formed fit_symmetric(const Data& data, Factor<double> h, Loop& loop, const Workers& workers) {
  Symmetric model(data, std::move(h), workers);
  const bool converged = loop.run(model, false) == Stop::converged;
  return {model.finish(), {}, {}, converged};
}

}  // namespace nonneg
