#pragma once

#include "core/workers.h"

namespace nonneg {

struct Eigenpairs {
  Vector values;   // the largest first
  Matrix vectors;  // in columns
};

// Both call LAPACK: main thread only.

// Of a symmetric matrix about as large as a rank.
Eigenpairs all_eigenpairs(const Matrix& symmetric);

// The `count` largest of a large symmetric matrix, given on and below its diagonal.
Eigenpairs largest_eigenpairs(Matrix symmetric, Index count, const Workers& workers);

}  // namespace nonneg
