// The one batch runner, for everything that makes many fits.
#pragma once

#include <cmath>
#include <mutex>
#include <optional>

#include "core/error.h"
#include "core/workers.h"

namespace nonneg {

// Calls run(index, workers) for each of `count` fits, whose iterations take about so many
// operations. Small fits get a thread each; large ones take turns with all the threads, which
// keeps one fit's memory in use rather than several.
inline void run_batch(Index count, double iteration_cost, const Workers& workers,
                      const std::function<void(Index, const Workers&)>& run) {
  constexpr double kLargePerThread = 2e8;
  if (count == 0) return;
  const Workers each = workers.part(1 / static_cast<double>(count));
  if (count == 1 || iteration_cost > kLargePerThread * workers.threads()) {
    for (Index index = 0; index < count; ++index) run(index, each);
  } else {
    workers.for_each(count, [&](Index index) { run(index, each.alone()); });
  }
}

// Keeps the result with the lowest `objective` among several runs, the earliest if they tie.
template <class Result>
class BestRun {
 public:
  explicit BestRun(Index count) : objectives_(count, NAN) {}

  // From any thread. A run that fails leaves NaN, and does not lose the others.
  void attempt(Index index, const std::function<Result()>& run) {
    try {
      Result result = run();
      const std::lock_guard<std::mutex> lock(mutex_);
      objectives_[index] = result.objective;
      if (best_ && std::pair(best_->objective, index_) < std::pair(result.objective, index)) return;
      best_ = std::move(result);
      index_ = index;
    } catch (const Error&) {
      const std::lock_guard<std::mutex> lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  const Vector& objectives() const { return objectives_; }

  // Throws if every run failed.
  Result take() {
    if (!best_) std::rethrow_exception(failure_);
    return std::move(*best_);
  }

 private:
  std::mutex mutex_;
  Vector objectives_;
  std::optional<Result> best_;
  Index index_ = 0;
  std::exception_ptr failure_;
};

}  // namespace nonneg
