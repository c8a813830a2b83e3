#pragma once

#include "core/matrix.h"
#include "core/simd.h"

namespace nonneg {

inline double dot(const double* a, const double* b, Index count) {
  double sum = 0;
  NONNEG_OMP(omp simd reduction(+ : sum))
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

inline double dot(const Vector& a, const Vector& b) { return dot(a.data(), b.data(), length(a)); }

}  // namespace nonneg
