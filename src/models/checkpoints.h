// Saves the best fit so far, now and then. It leaves the runs as they would have been without it.
#pragma once

#include <functional>

#include "models/fit.h"

namespace nonneg {

class Checkpoints {
 public:
  explicit Checkpoints(std::function<void(Fit)> save) : save_(std::move(save)) {}

  // After the first iteration; then at intervals that leave nine tenths of the time to the fit.
  void offer(const std::function<Fit()>& current) {
    constexpr double kLeastSeconds = 1;
    const double began = clock_.seconds();
    if (began < next_) return;
    Fit fit = current();
    if (fit.objective < lowest_) {
      lowest_ = fit.objective;
      save_(std::move(fit));
    }
    next_ = clock_.seconds() + std::max(kLeastSeconds, 9 * (clock_.seconds() - began));
  }

 private:
  std::function<void(Fit)> save_;
  Stopwatch clock_;
  double next_ = 0;
  double lowest_ = HUGE_VAL;
};

}  // namespace nonneg
