// A least-squares fit slows down as it nears an exact solution, and cannot see errors below the
// root of eps. Damped Gauss-Newton steps on its positive entries converge fast from there.

#include <tuple>
#include <utility>

#include "exact/vectors.h"
#include "linalg/products.h"
#include "nonneg_rank/witness.h"

namespace nonneg::exact {
namespace {

using Items = Factor<double>;

// Values for the entries of w and of h', one after the other, as the kernels lay them out.
class Unknowns {
 public:
  Unknowns(const Items& w, const Items& v) : w_(w), v_(v) {}

  static Vector join(const Items& w, const Items& v) {
    Vector values(w.block(0), w.block(w.blocks()));
    values.insert(values.end(), v.block(0), v.block(v.blocks()));
    return values;
  }

  std::pair<Items, Items> split(const Vector& values) const {
    std::pair<Items, Items> parts{Items(w_.size(), w_.rank()), Items(v_.size(), v_.rank())};
    const auto middle = values.begin() + w_.blocks() * w_.block_size();
    std::copy(values.begin(), middle, parts.first.block(0));
    std::copy(middle, values.end(), parts.second.block(0));
    return parts;
  }

 private:
  const Items& w_;
  const Items& v_;
};

// Solves (J'J + damping) step = descent by conjugate gradients, where J is the derivative of w v'
// in the positive entries of w and v.
Vector find_step(const Items& w, const Items& v, Vector descent, double damping, Budget& budget,
                 const Workers& workers) {
  const Unknowns unknowns(w, v);
  const Vector point = Unknowns::join(w, v);
  const Index count = length(point);
  const Matrix w_gram = inner(w, w, workers);
  const Matrix v_gram = inner(v, v, workers);
  const auto keep_positive = [&](Vector& values) {
    for (Index i = 0; i < count; ++i) values[i] = point[i] > 0 ? values[i] : 0;
  };
  const auto curve = [&](const Vector& direction) {
    const auto [dw, dv] = unknowns.split(direction);
    Vector result = Unknowns::join(multiply(dw, v_gram, workers), multiply(dv, w_gram, workers));
    const Vector coupling = Unknowns::join(multiply(w, inner(dv, v, workers), workers),
                                           multiply(v, inner(dw, w, workers), workers));
    add_multiple(result.data(), 1, coupling.data(), count);
    add_multiple(result.data(), damping, direction.data(), count);
    keep_positive(result);
    return result;
  };

  keep_positive(descent);
  Vector step(count);
  Vector direction = descent;
  const double enough = 1e-4 * norm(descent);
  for (Index iteration = 0; iteration < 500 && norm(descent) > enough; ++iteration) {
    if (!budget.spend(count * (w.rank() + 10) + 2000)) break;
    const double before = dot(descent.data(), descent.data(), count);
    const Vector curved = curve(direction);
    const double stride = before / dot(direction.data(), curved.data(), count);
    add_multiple(step.data(), stride, direction.data(), count);
    add_multiple(descent.data(), -stride, curved.data(), count);
    const double memory = dot(descent.data(), descent.data(), count) / before;
    for (Index i = 0; i < count; ++i) direction[i] = descent[i] + memory * direction[i];
  }
  return step;
}

// Equal lengths for the two sides of each component, so that one damping suits both.
void balance(Matrix& w, Matrix& v) {
  for (Index k = 0; k < w.cols(); ++k) {
    const double ratio = std::sqrt(norm(w.column(k), w.rows()) / norm(v.column(k), v.rows()));
    if (!std::isnormal(ratio)) continue;
    divide(w.column(k), ratio, w.rows());
    divide(v.column(k), 1 / ratio, v.rows());
  }
}

}  // namespace

std::optional<Factorization> refine(const Matrix& x, const Factorization& start, Budget budget,
                                    const Workers& workers) {
  constexpr int kMostStalls = 6;
  Matrix start_w = start.w;
  Matrix start_v = start.h.transposed();
  balance(start_w, start_v);
  Items w(start_w);
  Items v(start_v);
  double best = kInfinity;
  for (int stalls = 0; stalls < kMostStalls && budget.spend(x.size() * (w.rank() + 10));) {
    Factorization factors{w.to_matrix(), v.to_matrix().transposed()};
    Matrix residual = x;
    add_multiple(residual.data(), -1, multiply(w, factors.h, workers).to_matrix().data(), x.size());
    const Vector errors = column_lengths(residual);
    if (std::all_of(errors.begin(), errors.end(), [](double e) { return e <= 0.1 * kExact; })) {
      return factors;
    }
    const double error = norm(errors);
    stalls = error < 0.7 * best ? 0 : stalls + 1;
    best = std::min(best, error);

    const Vector descent =
        Unknowns::join(multiply(Items(residual), v.to_matrix(), workers),
                       multiply(Items(residual.transposed()), factors.w, workers));
    const Vector step = find_step(w, v, descent, 0.01 * error, budget, workers);
    Vector point = Unknowns::join(w, v);
    for (Index i = 0; i < length(point); ++i) point[i] = std::max(0.0, point[i] + step[i]);
    std::tie(w, v) = Unknowns(w, v).split(point);
  }
  return std::nullopt;
}

}  // namespace nonneg::exact
