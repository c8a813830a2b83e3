#include "linalg/products.h"

#include <cmath>

namespace nonneg {
namespace {

// Adds up what add(begin, end, sum) finds in each range of blocks. The ranges depend on the number
// of blocks alone.
Matrix sum_over_blocks(const Workers& workers, Index blocks, Index rows, Index cols,
                       const std::function<void(Index, Index, double*)>& add) {
  constexpr Index kMostRanges = 64;
  const Index range = 16 * ceil_div(std::max<Index>(blocks, 1), 16 * kMostRanges);
  std::vector<Matrix> sums(std::max<Index>(1, ceil_div(blocks, range)), Matrix(rows, cols));
  workers.for_work(static_cast<double>(blocks * kLanes * rows * cols))
      .for_ranges(blocks, range,
                  [&](Index begin, Index end) { add(begin, end, sums[begin / range].data()); });
  for (Index part = 1; part < length(sums); ++part) sums[0] += sums[part];
  return std::move(sums[0]);
}

}  // namespace

template <class T>
Matrix inner(const Factor<T>& a, const Factor<T>& b, const Workers& workers) {
  Matrix result = sum_over_blocks(
      workers, a.blocks(), a.rank(), b.rank(), [&](Index begin, Index end, double* sum) {
        kernels<T>().inner(a.block(begin), a.rank(), b.block(begin), b.rank(), end - begin, sum);
      });
  if (&a == &b) {
    for (Index l = 0; l < a.rank(); ++l) {
      for (Index r = 0; r < l; ++r) result(r, l) = result(l, r);
    }
  }
  return result;
}

template <class T>
Factor<T> multiply(const Factor<T>& a, const Matrix& m, const Workers& workers) {
  const Factor<T> mix(m);
  Factor<T> result(a.size(), m.cols());
  for_blocks(
      workers, a.blocks(), static_cast<double>(m.size() * kLanes), [&](Index begin, Index end) {
        for (Index b = begin; b < end; ++b) {
          std::fill_n(result.block(b), result.block_size(), T{0});
          kernels<T>().contract(a.block(b), a.rank(), mix.block(0), m.cols(), result.block(b));
        }
      });
  return result;
}

void reconstruct(const Factor<double>& a, const Factor<double>& b, const Workers& workers,
                 double* out) {
  const auto cost = static_cast<double>(a.size() * (b.block_size() + 8 * kLanes));
  for_blocks(workers, b.blocks(), cost, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      for (Index i = 0; i < a.blocks(); ++i) {
        double tile[kLanes * kLanes] = {};
        kernels<double>().expand(a.block(i), a.rank(), b.block(j), 1, tile);
        for (Index lane = 0; lane < b.lanes(j); ++lane) {
          std::copy_n(tile + lane * kLanes, a.lanes(i),
                      out + (j * kLanes + lane) * a.size() + i * kLanes);
        }
      }
    }
  });
}

template <class T>
Vector absolute_sums(const Factor<T>& a, const Workers& workers) {
  const Matrix sums =
      sum_over_blocks(workers, a.blocks(), a.rank(), 1, [&](Index begin, Index end, double* sum) {
        for (Index r = 0; r < a.rank(); ++r) {
          double lanes[kLanes] = {};
          for (Index b = begin; b < end; ++b) {
            const T* values = a.block(b) + r * kLanes;
            for (Index lane = 0; lane < kLanes; ++lane) lanes[lane] += std::abs(values[lane]);
          }
          for (const double lane : lanes) sum[r] += lane;
        }
      });
  return {sums.begin(), sums.end()};
}

template <class T>
Buffer<T> to_rows(const Factor<T>& a, const Workers& workers) {
  const Index block_size = kLanes * row_stride<T>(a.rank());
  Buffer<T> rows(a.blocks() * block_size);
  for_blocks(workers, a.blocks(), static_cast<double>(8 * block_size), [&](Index begin, Index end) {
    for (Index b = begin; b < end; ++b) {
      kernels<T>().to_rows(a.block(b), a.rank(), rows.data() + b * block_size);
    }
  });
  return rows;
}

#define NONNEG_PRODUCTS(T)                                                      \
  template Matrix inner(const Factor<T>&, const Factor<T>&, const Workers&);    \
  template Factor<T> multiply(const Factor<T>&, const Matrix&, const Workers&); \
  template Vector absolute_sums(const Factor<T>&, const Workers&);              \
  template Buffer<T> to_rows(const Factor<T>&, const Workers&);
NONNEG_PRODUCTS(float)
NONNEG_PRODUCTS(double)

}  // namespace nonneg
