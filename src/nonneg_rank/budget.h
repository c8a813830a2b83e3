#pragma once

#include "core/workers.h"

namespace nonneg::exact {

// Bounds a search by its arithmetic, not by the clock, so that every run gives the same answer.
class Budget {
 public:
  Budget(double operations, const Workers& workers) : left_(operations), watch_(workers.watch()) {}

  // False once it has run out.
  bool spend(Index operations) {
    watch_.poll();
    left_ -= static_cast<double>(operations);
    return !exhausted();
  }

  bool exhausted() const { return left_ < 0; }

 private:
  double left_;
  Watch& watch_;
};

}  // namespace nonneg::exact
