// Copies between R's columns, blocks and rows.
#pragma once

#include "kernels/vec.h"

template <class T>
NONNEG_INLINE void convert(const double* in, Index count, double scale, T* out) {
  using Converted = typename VectorOf<T, kWidth<double>>::Type;
  Index i = 0;
  for (; i + kWidth<double> <= count; i += kWidth<double>) {
    store(out + i, __builtin_convertvector(load(in + i) * scale, Converted));
  }
  for (; i < count; ++i) out[i] = static_cast<T>(in[i] * scale);
}

// The hardware does not foresee so long a stride.
template <class T>
void pack(const double* in, Index stride, Index lanes, Index count, double scale, T* out) {
  constexpr Index kAhead = 6;
  for (Index t = 0; t < count; ++t) {
    const double* const later = in + fewer(t + kAhead, count - 1) * stride;
    __builtin_prefetch(later);
    __builtin_prefetch(later + lanes / 2);
    __builtin_prefetch(later + lanes - 1);
    convert<T>(in + t * stride, lanes, scale, out + t * kLanes);
  }
}

// A square of 128-bit vectors.
template <class From, class T>
NONNEG_INLINE void transpose_tile(const From* in, Index in_stride, From scale, T* out,
                                  Index out_stride) {
  constexpr Index kSide = 16 / sizeof(T);
  using V = Short<T>;
  V r[kSide];
  NONNEG_UNROLL for (Index i = 0; i < kSide; ++i) {
    typename VectorOf<From, kSide>::Type row;
    std::memcpy(&row, in + i * in_stride, sizeof row);
    r[i] = __builtin_convertvector(row * scale, V);
  }
  if constexpr (kSide == 2) {
    store(out, V{r[0][0], r[1][0]});
    store(out + out_stride, V{r[0][1], r[1][1]});
  } else {
    const V a = {r[0][0], r[1][0], r[0][1], r[1][1]};
    const V b = {r[2][0], r[3][0], r[2][1], r[3][1]};
    const V c = {r[0][2], r[1][2], r[0][3], r[1][3]};
    const V d = {r[2][2], r[3][2], r[2][3], r[3][3]};
    store(out, V{a[0], a[1], b[0], b[1]});
    store(out + out_stride, V{a[2], a[3], b[2], b[3]});
    store(out + 2 * out_stride, V{c[0], c[1], d[0], d[1]});
    store(out + 3 * out_stride, V{c[2], c[3], d[2], d[3]});
  }
}

template <class From, class T>
void transpose(const From* in, Index in_stride, Index rows, Index cols, From scale, T* out,
               Index out_stride) {
  constexpr Index kSide = 16 / sizeof(T);
  const Index whole_rows = rows - rows % kSide;
  const Index whole_cols = cols - cols % kSide;
  for (Index r = 0; r < whole_rows; r += kSide) {
    for (Index c = 0; c < whole_cols; c += kSide) {
      transpose_tile(in + r * in_stride + c, in_stride, scale, out + c * out_stride + r,
                     out_stride);
    }
  }
  for (Index r = 0; r < rows; ++r) {
    for (Index c = r < whole_rows ? whole_cols : 0; c < cols; ++c) {
      out[c * out_stride + r] = static_cast<T>(in[r * in_stride + c] * scale);
    }
  }
}

template <class T>
void to_rows(const T* block, Index rank, T* rows) {
  const Index stride = row_stride<T>(rank);
  for (Index lane = 0; lane < kLanes; ++lane) {
    std::memset(rows + (lane + 1) * stride - row_stride<T>(1), 0, row_stride<T>(1) * sizeof(T));
  }
  transpose<T, T>(block, kLanes, rank, kLanes, 1, rows, stride);
}

template <class T>
void to_block(const T* rows, Index rank, T* block) {
  transpose<T, T>(rows, row_stride<T>(rank), kLanes, rank, 1, block, kLanes);
}
