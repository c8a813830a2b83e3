// Threaded products of factors, which need no BLAS and repeat to the bit at any thread count.
#pragma once

#include "core/workers.h"
#include "linalg/factor.h"

namespace nonneg {

// a'b, of a.rank() x b.rank(). Pass the same factor twice for its Gram matrix, at half the cost.
template <class T>
Matrix inner(const Factor<T>& a, const Factor<T>& b, const Workers& workers);

// a m: each item's components, mixed by a small matrix.
template <class T>
Factor<T> multiply(const Factor<T>& a, const Matrix& m, const Workers& workers);

// a b', into a column-major matrix with a row for each item of a.
void reconstruct(const Factor<double>& a, const Factor<double>& b, const Workers& workers,
                 double* out);

// The sum of the absolute values of each component.
template <class T>
Vector absolute_sums(const Factor<T>& a, const Workers& workers);

// The factor as the kernels' rows.
template <class T>
Buffer<T> to_rows(const Factor<T>& a, const Workers& workers);

}  // namespace nonneg
