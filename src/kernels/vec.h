// Vectors of the instruction set being compiled, in the extension that GCC and Clang share.
#pragma once

template <class T, Index Count>
struct VectorOf {
  using Type __attribute__((vector_size(Count * sizeof(T)))) = T;
};

template <class T>
constexpr Index kWidth = kVectorBytes / sizeof(T);
template <class T>
using Vec = typename VectorOf<T, kWidth<T>>::Type;
// 128 bits, within which shuffles are cheap on every processor.
template <class T>
using Short = typename VectorOf<T, 16 / sizeof(T)>::Type;

template <class V, class T>
NONNEG_INLINE V load_as(const T* from) {
  V vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class T>
NONNEG_INLINE Vec<T> load(const T* from) {
  return load_as<Vec<T>>(from);
}

template <class T, class V>
NONNEG_INLINE void store(T* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class T>
NONNEG_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

template <class V>
NONNEG_INLINE V larger(V a, V b) {
  return a > b ? a : b;
}

template <class V>
NONNEG_INLINE V smaller(V a, V b) {
  return a < b ? a : b;
}

constexpr Index fewer(Index a, Index b) { return a < b ? a : b; }

template <class T>
NONNEG_INLINE Short<T> fold(Vec<T> v) {
  if constexpr (kVectorBytes == 16) {
    return v;
  } else if constexpr (sizeof(T) == 4) {
    return Short<T>{v[0], v[1], v[2], v[3]} + Short<T>{v[4], v[5], v[6], v[7]};
  } else {
    return Short<T>{v[0], v[1]} + Short<T>{v[2], v[3]};
  }
}

// The sums of a's neighbouring pairs, then of b's.
template <class T>
NONNEG_INLINE Short<T> add_pairs(Short<T> a, Short<T> b) {
  if constexpr (sizeof(T) == 4) {
    return Short<T>{a[0], a[2], b[0], b[2]} + Short<T>{a[1], a[3], b[1], b[3]};
  } else {
    return Short<T>{a[0], b[0]} + Short<T>{a[1], b[1]};
  }
}

// out[i] = the sum of v[i]'s elements, for four vectors.
template <class T>
NONNEG_INLINE void store_totals(T* out, const Vec<T> (&v)[4]) {
  const Short<T> front = add_pairs<T>(fold<T>(v[0]), fold<T>(v[1]));
  const Short<T> back = add_pairs<T>(fold<T>(v[2]), fold<T>(v[3]));
  if constexpr (sizeof(T) == 4) {
    store(out, add_pairs<T>(front, back));
  } else {
    store(out, front);
    store(out + 2, back);
  }
}

template <class T>
NONNEG_INLINE double total(Vec<T> v) {
  double sum = 0;
  for (Index i = 0; i < kWidth<T>; ++i) sum += v[i];
  return sum;
}
