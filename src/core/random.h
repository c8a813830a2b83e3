#pragma once

#include <cmath>
#include <cstdint>

#include "core/matrix.h"

namespace nonneg {

// SplitMix64 (Steele, Lea and Flood, 2014). The distributions of <random> differ between standard
// libraries, and its engines are slow to seed once for every task.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // An independent stream. Tasks take theirs by index, so no result depends on the threads.
  Random stream(Index index) const {
    return Random(mix(mix(state_) + static_cast<std::uint64_t>(index) + 1));
  }

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }

  // In (0, 1), never at either end.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  // One of 0, ..., count - 1.
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace nonneg
