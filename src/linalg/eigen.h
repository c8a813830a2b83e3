#pragma once

#include "core/workers.h"

namespace nonneg {

struct Eigenpairs {
  Vector values;   // the largest first
  Matrix vectors;  // in columns
};

// The `count` largest eigenpairs of a symmetric matrix, given on and below its diagonal.
// It calls LAPACK: main thread only.
Eigenpairs largest_eigenpairs(Matrix symmetric, Index count, const Workers& workers);

}  // namespace nonneg
