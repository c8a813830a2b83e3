// NNDSVD (Boutsidis and Gallopoulos, 2008): of each singular pair u v', keep the larger of its two
// non-negative parts, u+ v+' or u- v-'.
#include <numeric>

#include "init/starts.h"

namespace nonneg {
namespace {

// The positive parts of the vectors times these scales.
Factor<double> positive_parts(const Factor<double>& vectors, const Vector& scales,
                              const Workers& workers) {
  const auto part = [scales = scales.data()](double value, Index r) {
    return (value * scales[r] + std::abs(value * scales[r])) / 2;
  };
  return vectors.map(length(scales), part, &workers);
}

// Of each vector of length 1: the sum of squares of its positive part, less that of its negative.
Vector leanings(const Factor<double>& vectors, Index rank) {
  Vector sums(rank);
  for (Index b = 0; b < vectors.blocks(); ++b) {
    for (Index r = 0; r < rank; ++r) {
      const double* const values = vectors.block(b) + r * kLanes;
      sums[r] += std::transform_reduce(values, values + kLanes, 0.0, std::plus<>(),
                                       [](double value) { return value * std::abs(value); });
    }
  }
  return sums;
}

}  // namespace

Factors nndsvd_start(const Spectrum& spectrum, Index rank, const Workers& workers) {
  const Vector u = leanings(spectrum.vectors.rows, rank);
  const Vector v = leanings(spectrum.vectors.columns, rank);
  Vector scales(rank);
  // The parts' squared sizes are (1 + u)(1 + v) / 4 and (1 - u)(1 - v) / 4.
  for (Index r = 0; r < rank; ++r)
    scales[r] = std::copysign(std::sqrt(spectrum.values[r]), u[r] + v[r]);
  return {positive_parts(spectrum.vectors.rows, scales, workers),
          positive_parts(spectrum.vectors.columns, scales, workers)};
}

}  // namespace nonneg
