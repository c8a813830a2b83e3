// Arithmetic on whole factors, entry by entry.
#pragma once

#include <cmath>

#include "linalg/dot.h"
#include "linalg/factor.h"

namespace nonneg {

inline Index padded_size(const Factor<double>& a) { return a.blocks() * a.block_size(); }

// The sum of the products of matching entries.
inline double dot(const Factor<double>& a, const Factor<double>& b) {
  return dot(a.block(0), b.block(0), padded_size(a));
}

inline double dot(const Matrix& a, const Matrix& b) { return dot(a.data(), b.data(), a.size()); }

// The factor of join(a's entry, b's entry), which must take two zeros to zero.
template <class Join>
Factor<double> combine(const Factor<double>& a, const Factor<double>& b, const Join& join) {
  Factor<double> result(a.size(), a.rank());
  std::transform(a.block(0), a.block(0) + padded_size(a), b.block(0), result.block(0), join);
  return result;
}

inline void keep_positive(Factor<double>& a) {
  a.transform([](double value, Index) { return std::max(value, 0.0); });
}

inline void scale_components(Factor<double>& a, const Vector& scales) {
  a.transform([&](double value, Index r) { return value * scales[r]; });
}

// Gives length 1 to each component that is not zero, and returns the lengths that they had.
inline Vector make_unit(Factor<double>& a) {
  Vector lengths(a.rank());
  for (Index b = 0; b < a.blocks(); ++b) {
    for (Index r = 0; r < a.rank(); ++r) {
      const double* const values = a.block(b) + r * kLanes;
      lengths[r] += dot(values, values, kLanes);
    }
  }
  Vector inverses(a.rank());
  for (Index r = 0; r < a.rank(); ++r) {
    lengths[r] = std::sqrt(lengths[r]);
    inverses[r] = lengths[r] > 0 ? 1 / lengths[r] : 0;
  }
  scale_components(a, inverses);
  return lengths;
}

}  // namespace nonneg
