// Householder's reduction to tridiagonal form is nearly all the work, and in LAPACK it runs at the
// speed of the BLAS. So that part is done here, on the kernels, and LAPACK does the rest.
#include "linalg/eigen.h"

#include <R_ext/Lapack.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "kernels/kernels.h"
#include "linalg/dot.h"

namespace nonneg {
namespace {

struct Tridiagonal {
  Vector diagonal;
  Vector beside;
};

// Turns x into the u for which I - u u' takes x to a multiple of its first axis. Returns that
// multiple.
double make_reflector(double* x, Index count) {
  const double norm = std::sqrt(dot(x, x, count));
  if (norm < 1e-140) {
    std::fill_n(x, count, 0);
    return 0;
  }
  const double image = -std::copysign(norm, x[0]);
  x[0] -= image;
  const double scale = 1 / std::sqrt(norm * std::abs(x[0]));
  std::transform(x, x + count, x, [&](double value) { return value * scale; });
  return image;
}

// Leaves the reflectors below the diagonal. Each pass over the matrix both applies the last
// reflection, a -= v w' + w v', and multiplies by the next reflector.
Tridiagonal reduce(Matrix& a, const Workers& workers) {
  const Index size = a.rows();
  Tridiagonal result = {Vector(size), Vector(size)};
  Vector v(size);
  Vector w(size);
  Vector y(size);
  for (Index k = 0; k < size; ++k) {
    workers.watch().poll();
    double* const u = a.column(k);
    for (Index i = k; i < size; ++i) u[i] -= v[i] * w[k] + w[i] * v[k];
    result.diagonal[k] = u[k];
    const Index rest = size - k - 1;
    result.beside[k] = make_reflector(u + k + 1, rest);

    std::fill(y.begin(), y.end(), 0);
    for (Index j = k + 1; j < size; ++j) {
      const double row = kernels<double>().reflect(&a(j, j), size - j, &v[j], &w[j], u + j, &y[j]);
      y[j] += row - a(j, j) * u[j];
    }
    const double half = dot(u + k + 1, y.data() + k + 1, rest) / 2;
    for (Index i = k + 1; i < size; ++i) {
      v[i] = u[i];
      w[i] = y[i] - half * u[i];
    }
  }
  return result;
}

// In rising order.
Eigenpairs solve(Tridiagonal& t, Index count) {
  int size = static_cast<int>(t.diagonal.size());
  int first = size - static_cast<int>(count) + 1;
  int work_size = 20 * size;
  double unused = 0;
  Eigenpairs pairs = {Vector(size), Matrix(size, count)};
  Vector work(work_size);
  std::vector<int> integers(work_size);
  std::vector<int> support(work_size);
  int found = 0;
  int status = 0;
  F77_CALL(dstevr)
  ("V", "I", &size, t.diagonal.data(), t.beside.data(), &unused, &unused, &first, &size, &unused,
   &found, pairs.values.data(), pairs.vectors.data(), &size, support.data(), work.data(),
   &work_size, integers.data(), &work_size, &status FCONE FCONE);
  if (status != 0 || found != count) throw Error("LAPACK could not find the singular vectors.");
  return pairs;
}

}  // namespace

Eigenpairs largest_eigenpairs(Matrix symmetric, Index count, const Workers& workers) {
  const Index size = symmetric.rows();
  Tridiagonal tridiagonal = reduce(symmetric, workers);
  const Eigenpairs rising = solve(tridiagonal, count);

  Eigenpairs pairs = {Vector(count), Matrix(size, count)};
  workers.for_work(static_cast<double>(size * size * count)).for_each(count, [&](Index r) {
    pairs.values[r] = rising.values[count - 1 - r];
    double* const z = pairs.vectors.column(r);
    std::copy_n(rising.vectors.column(count - 1 - r), size, z);
    for (Index k = size - 2; k >= 0; --k) {
      const double* const u = symmetric.column(k);
      const double along = dot(u + k + 1, z + k + 1, size - k - 1);
      for (Index i = k + 1; i < size; ++i) z[i] -= along * u[i];
    }
  });
  return pairs;
}

}  // namespace nonneg
