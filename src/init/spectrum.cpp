#include "init/spectrum.h"

#include <numeric>

#include "core/random.h"
#include "data/low_rank.h"
#include "linalg/eigen.h"
#include "linalg/elementwise.h"
#include "linalg/inverse.h"
#include "linalg/products.h"
#include "models/fit.h"
#include "models/measure.h"

namespace nonneg {
namespace {

// The squares of the singular values are known only to about this fraction of their sum.
constexpr double kRounding = 1e-14;

// Sets the values and the error from the eigenvalues, and returns the eigenvectors over the values.
Matrix take_values(const Eigenpairs& pairs, double squares, Index rank, Spectrum& spectrum) {
  Matrix scaled = pairs.vectors;
  double left = squares * (1 - kRounding);
  for (Index r = 0; r < scaled.cols(); ++r) {
    const double value = pairs.values[r] > kRounding * squares ? std::sqrt(pairs.values[r]) : 0;
    spectrum.values.push_back(value);
    if (r < rank) left -= pairs.values[r];
    for (Index i = 0; i < scaled.rows(); ++i) scaled(i, r) *= value > 0 ? 1 / value : 0;
  }
  spectrum.error = left > 0 ? std::sqrt(left / squares) : 0;
  return scaled;
}

// From the Gram matrix of the shorter side.
Spectrum exact_spectrum(const Data& data, Side side, const Panels<double>& panels,
                        const SpectrumRequest& request, const Workers& workers) {
  const Index count = request.with_spares ? std::min(request.count, data.size(side)) : request.rank;
  const Eigenpairs pairs = largest_eigenpairs(panel_gram(panels, workers), count, workers);
  Spectrum spectrum;
  spectrum.exact = true;
  const Factor<double> scaled(take_values(pairs, data.summary().squares, request.rank, spectrum));
  spectrum.vectors[side] = Factor<double>(pairs.vectors);
  if (side == Side::rows || request.with_rows) {
    spectrum.vectors[opposite(side)] = data.product(opposite(side), scaled, workers);
  }
  return spectrum;
}

template <class T>
Factor<T> orthonormal(const Factor<T>& a, const Workers& workers) {
  const double damping = 8 * std::numeric_limits<T>::epsilon();
  return multiply(a, whitening(inner(a, a, workers), damping), workers);
}

// Subspace iteration from a random sketch (Halko, Martinsson and Tropp, 2011). The sketch has a
// fixed seed, so the result is a function of the data.
template <class T>
Spectrum sketched_spectrum(const Data& data, Index rank, Index count, Index rounds,
                           const Workers& workers) {
  Factor<T> right(data.size(Side::columns), count);
  Random random(0);
  for (const Index j : canonical_order(data.summary())) {
    for (Index r = 0; r < count; ++r) right(j, r) = static_cast<T>(2 * random.uniform() - 1);
  }
  Factor<T> left;
  for (Index round = 0; round < rounds; ++round) {
    if (round > 0) right = orthonormal(right, workers);
    left = {};
    left = orthonormal(data.product(Side::rows, right, workers), workers);
    right = data.product(Side::columns, left, workers);
  }
  const Eigenpairs pairs = all_eigenpairs(inner(right, right, workers));
  Spectrum spectrum;
  const Matrix scaled = take_values(pairs, data.summary().squares, rank, spectrum);
  left = multiply(left, pairs.vectors, workers);
  right = multiply(right, scaled, workers);
  spectrum.vectors = {left.template release<double>(&workers),
                      right.template release<double>(&workers)};
  return spectrum;
}

// What an accuracy may spend.
struct Allowance {
  double floor;       // operations that nobody waits for
  double iterations;  // and the products of so many, on the exact route
  Index rounds;       // or else so many of subspace iteration
};

Allowance allowance_for(Accuracy accuracy) {
  switch (accuracy) {
    case Accuracy::hasty:
      return {2e7, 2, 2};
    case Accuracy::rough:
      return {2e7, 4, 3};
    case Accuracy::good:
      return {1.5e9, 50, 3};
    default:
      return {1e11, 1000, 12};
  }
}

// It takes the Gram matrix of the shorter side, and its reduction.
bool exact_is_affordable(const Summary& x, Index rank, const Allowance& allowance) {
  const auto shorter = static_cast<double>(std::min(x.size.rows, x.size.columns));
  const double cost = shorter * x.cells() + 4 * shorter * shorter * shorter;
  return cost <= allowance.floor + allowance.iterations * x.work() * static_cast<double>(rank);
}

// A few rounds of alternating least squares, without constraints, on the observed cells.
Spectrum completed_spectrum(const Data& data, Index rank, const Workers& workers) {
  const Summary& x = data.summary();
  Spectrum zero_filled = sketched_spectrum<float>(data, rank, rank, 2, workers);
  Factors factors = {std::move(zero_filled.vectors.rows), std::move(zero_filled.vectors.columns)};

  Problem problem;
  problem.data = &data;
  problem.any_sign = {true, true};
  problem.penalty.squares = 1e-2 * (x.observed / x.cells()) * (1 - x.observed / x.cells());
  problem.control.max_iter = 4;
  improve(problem, factors, workers);
  const double squared_error = exact_loss(data, {}, factors.w, factors.h, workers);

  const Matrix w = inner(factors.w, factors.w, workers);
  const Matrix h = inner(factors.h, factors.h, workers);
  const double squares = dot(w, h);
  const auto model = make_low_rank({std::move(factors.w), std::move(factors.h)}, squares);
  Spectrum spectrum = sketched_spectrum<double>(*model, rank, rank, 2, workers);
  spectrum.error = x.squares > 0 ? std::sqrt(squared_error / x.squares) : 0;
  return spectrum;
}

}  // namespace

Spectrum leading_spectrum(const Data& data, const SpectrumRequest& request,
                          const Workers& workers) {
  const Summary& x = data.summary();
  const Index rank = request.rank;
  if (!x.complete) return completed_spectrum(data, rank, workers);

  const Side shorter = x.size.rows < x.size.columns ? Side::rows : Side::columns;
  const Allowance allowance = allowance_for(request.accuracy);
  if (exact_is_affordable(x, rank, allowance)) {
    const auto panels = data.panels(shorter, workers);
    if (panels) return exact_spectrum(data, shorter, *panels, request, workers);
  }
  const Index count = std::min(x.size[shorter], request.count);
  Spectrum spectrum = sketched_spectrum<float>(data, rank, count, allowance.rounds, workers);
  if (spectrum.error > 0.03) return spectrum;
  spectrum = {};  // single precision cannot see so small a remainder
  return sketched_spectrum<double>(data, rank, count, allowance.rounds, workers);
}

std::vector<Index> canonical_order(const Summary& x, Side side) {
  std::vector<Index> order(x.size[side]);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<Margin>& items = x.margins[side];
  if (items.empty()) return order;
  std::vector<std::pair<double, Index>> keys(order.size());
  for (const Index j : order) keys[j] = {-items[j].squares, j};
  std::sort(keys.begin(), keys.end());
  std::transform(keys.begin(), keys.end(), order.begin(), [](auto key) { return key.second; });
  return order;
}

}  // namespace nonneg
