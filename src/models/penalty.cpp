#include "models/penalty.h"

namespace nonneg {

void Moments::operator+=(const Moments& other) {
  gram += other.gram;
  for (Index r = 0; r < length(absolutes); ++r) absolutes[r] += other.absolutes[r];
}

double Penalty::value(const Moments& w, const Moments& h) const {
  double sum = 0;
  for (Index r = 0; r < w.gram.rows(); ++r) {
    sum += squares * w.gram(r, r) * h.gram(r, r) +
           absolutes.columns * std::sqrt(w.gram(r, r)) * h.absolutes[r] +
           absolutes.rows * std::sqrt(h.gram(r, r)) * w.absolutes[r];
  }
  return sum;
}

Terms Penalty::terms(Side side, const Moments& own, const Moments& other) const {
  constexpr double kWall = 1e30;  // keeps a removed component at 0, and fits in a float
  Terms result(own.gram.rows());
  for (Index r = 0; r < result.rank(); ++r) {
    result.squares[r] = squares * other.gram(r, r);
    result.absolutes[r] = absolutes[side] * std::sqrt(other.gram(r, r)) / 2;
    const double on_length = absolutes[opposite(side)] * other.absolutes[r];
    if (on_length > 0)
      result.squares[r] += std::min(kWall, on_length / (2 * std::sqrt(own.gram(r, r))));
  }
  return result;
}

double Penalty::offset(Side side, const Moments& own, const Moments& other) const {
  double sum = 0;
  for (Index r = 0; r < own.gram.rows(); ++r) {
    sum += absolutes[opposite(side)] * other.absolutes[r] * std::sqrt(own.gram(r, r)) / 2;
  }
  return sum;
}

}  // namespace nonneg
