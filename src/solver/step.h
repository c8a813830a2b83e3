// A step improves one factor, block by block, while the other stands still.
#pragma once

#include <cmath>
#include <memory>

#include "data/sums.h"

namespace nonneg {

// The penalties and constraints on the factor being improved. Each item's objective gains
// squares[r] * h[r]^2 + 2 * absolutes[r] * |h[r]|.
struct Terms {
  explicit Terms(Index rank = 0) : squares(rank), absolutes(rank) {}

  Index rank() const { return length(squares); }

  Vector squares;
  Vector absolutes;
  Index first_free = 0;  // the components before it are fixed
  bool any_sign = false;
};

// The sum of the terms over so many lanes of a block.
template <class T>
double terms_value(const Terms& terms, const T* h, Index lanes = kLanes) {
  double value = 0;
  for (Index r = 0; r < terms.rank(); ++r, h += kLanes) {
    if (terms.squares[r] == 0 && terms.absolutes[r] == 0) continue;
    for (Index lane = 0; lane < lanes; ++lane) {
      const double size = std::abs(h[lane]);
      value += size * (terms.squares[r] * size + 2 * terms.absolutes[r]);
    }
  }
  return value;
}

// The terms as the kernels take them.
template <class T>
class KernelTerms {
 public:
  explicit KernelTerms(const Terms& terms)
      : l1_(terms.absolutes.begin(), terms.absolutes.end()),
        limits_{terms.rank(), terms.first_free, terms.any_sign, l1_.data()} {}
  KernelTerms(const KernelTerms&) = delete;

  const Limits<T>& limits() const { return limits_; }

 private:
  std::vector<T> l1_;
  Limits<T> limits_;
};

template <class T>
class Step {
 public:
  virtual ~Step() = default;

  // Lowers the objective of the first `lanes` items of the block h; the others stay 0. Any thread
  // may call it. If the step was made `with_value`, it returns those items' new objective, or a
  // bound above it. Product sums do not know the data's sum of squares, which the caller adds.
  virtual double improve(const BlockSums<T>& sums, Index lanes, T* h) const = 0;
};

// How hard a step on a quadratic tries.
struct Effort {
  Index sweeps = 0;    // of coordinate descent
  bool exact = false;  // after those, an exact solve
};

// h'Gh - 2b'h with one G for all the items: least squares on complete data, from product sums.
template <class T>
std::unique_ptr<Step<T>> shared_gram_step(const Matrix& gram, const Terms& terms, Effort effort,
                                          bool with_value);

// The same with a G for each item, from quadratic sums: missing values, weights, reweighted Lp
// and the rows of tensors. The value is the sums' loss plus the change in the quadratic.
template <class T>
std::unique_ptr<Step<T>> item_gram_step(const Terms& terms, Effort effort, bool with_value);

}  // namespace nonneg
