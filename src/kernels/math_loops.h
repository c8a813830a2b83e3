// The logarithm and exponential of a vector, to a few units in the last place.
#pragma once

#include "kernels/vec.h"

template <class T>
struct Floating {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Bits = typename VectorOf<Word, kWidth<T>>::Type;
  static constexpr int kMantissa = std::numeric_limits<T>::digits - 1;
  static constexpr Word kBias = std::numeric_limits<T>::max_exponent - 1;
  // Adding this rounds to a whole number, and leaves that number in the low bits.
  static constexpr T kRounder = static_cast<T>(Word{3} << (kMantissa - 1));
  // log(2) in two parts; whole multiples of the first are exact.
  static constexpr T kLog2High = 0.693359375;
  static constexpr T kLog2Low = static_cast<T>(-2.12194440054690582767e-4);

  static NONNEG_INLINE Bits bits(Vec<T> x) { return load_as<Bits>(&x); }
  static NONNEG_INLINE Vec<T> number(Bits x) { return load_as<Vec<T>>(&x); }
};

// For positive normal x = 2^e m, with m near 1: log m = 2 atanh((m - 1) / (m + 1)).
template <class T>
NONNEG_INLINE Vec<T> logarithm(Vec<T> x) {
  using F = Floating<T>;
  constexpr int kTerms = sizeof(T) == 4 ? 5 : 11;
  const typename F::Bits biased = F::bits(x * static_cast<T>(1.4142135623730951)) >> F::kMantissa;
  const Vec<T> m = F::number(F::bits(x) - ((biased - F::kBias) << F::kMantissa));
  const Vec<T> e =
      F::number(biased + F::bits(splat(F::kRounder))) - (F::kRounder + static_cast<T>(F::kBias));
  const Vec<T> s = (m - 1) / (m + 1);
  Vec<T> series = splat(T{2} / (2 * kTerms - 1));
  NONNEG_UNROLL for (int term = kTerms - 2; term >= 0; --term) {
    series = series * (s * s) + T{2} / static_cast<T>(2 * term + 1);
  }
  return e * F::kLog2High + (s * series + e * F::kLog2Low);
}

// 2^n exp(r) for a small r. It saturates where it would leave the normal numbers.
template <class T>
NONNEG_INLINE Vec<T> exponential(Vec<T> x) {
  using F = Floating<T>;
  constexpr int kTerms = sizeof(T) == 4 ? 7 : 13;
  constexpr T kLimit = static_cast<T>(F::kBias - 3) * F::kLog2High;
  x = smaller(larger(x, splat(-kLimit)), splat(kLimit));
  const Vec<T> shifted = x * static_cast<T>(1.4426950408889634) + F::kRounder;
  const Vec<T> n = shifted - F::kRounder;
  const Vec<T> r = x - n * F::kLog2High - n * F::kLog2Low;
  T coefficient = 1;
  Vec<T> series = splat(coefficient);
  NONNEG_UNROLL for (int term = kTerms; term > 0; --term) {  // kTerms! times Taylor's series
    coefficient *= static_cast<T>(term);
    series = series * r + coefficient;
  }
  return F::number(F::bits(series / coefficient) + (F::bits(shifted) << F::kMantissa));
}

template <class T>
NONNEG_INLINE Vec<T> raise(Vec<T> x, T power) {
  return exponential<T>(logarithm<T>(x) * power);
}
