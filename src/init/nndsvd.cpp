// NNDSVD (Boutsidis and Gallopoulos, 2008): of each singular pair u v', keep the larger of its two
// non-negative parts, u+ v+' or u- v-'.
#include "init/starts.h"

namespace nonneg {
namespace {

struct Parts {
  double positive = 0;
  double negative = 0;
};

// The sums of squares of each vector's two parts.
std::vector<Parts> part_squares(const Factor<double>& vectors, Index rank) {
  std::vector<Parts> parts(rank);
  for (Index b = 0; b < vectors.blocks(); ++b) {
    for (Index r = 0; r < rank; ++r) {
      Parts own;
      for (Index lane = 0; lane < kLanes; ++lane) {
        const double value = vectors.block(b)[r * kLanes + lane];
        own.positive += value * std::max(value, 0.0);
        own.negative += value * std::min(value, 0.0);
      }
      parts[r].positive += own.positive;
      parts[r].negative += own.negative;
    }
  }
  return parts;
}

Factor<double> positive_parts(const Factor<double>& vectors, const Vector& scales) {
  Factor<double> result = vectors.leading(length(scales));
  result.transform([&](double value, Index r) { return std::max(value * scales[r], 0.0); });
  return result;
}

}  // namespace

Factors nndsvd_start(const Spectrum& spectrum, Index rank) {
  const std::vector<Parts> u = part_squares(spectrum.vectors.rows, rank);
  const std::vector<Parts> v = part_squares(spectrum.vectors.columns, rank);
  Vector scales(rank);
  for (Index r = 0; r < rank; ++r) {
    const bool positive = u[r].positive * v[r].positive >= u[r].negative * v[r].negative;
    scales[r] = (positive ? 1 : -1) * std::sqrt(spectrum.values[r]);
  }
  return {positive_parts(spectrum.vectors.rows, scales),
          positive_parts(spectrum.vectors.columns, scales)};
}

}  // namespace nonneg
