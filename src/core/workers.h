#pragma once

#include <functional>

#include "core/matrix.h"
#include "core/watch.h"

namespace nonneg {

// The threads that a piece of work may use. This is the only door to OpenMP.
// To repeat to the bit at any thread count, cut work into tasks by its size alone, let each task
// write its own slot, and add the slots up in order.
class Workers {
 public:
  Workers(int threads, Watch& watch, double share = 1)
      : threads_(threads), watch_(&watch), share_(share) {}

  // Runs task(0), ..., task(count - 1), polling the watch. The first exception is rethrown.
  void for_each(Index count, const std::function<void(Index)>& task) const;

  // Runs task(begin, end) over consecutive ranges of `size` that cover 0, ..., count - 1.
  void for_ranges(Index count, Index size, const std::function<void(Index, Index)>& task) const;

  // These workers, or fewer if so many operations would not repay waking them.
  Workers for_work(double operations) const;
  Workers alone() const { return {1, *watch_, share_}; }

  // Workers for a fraction of this work, and progress in units of this work.
  Workers part(double fraction) const { return {threads_, *watch_, share_ * fraction}; }
  void advance(double fraction) const { watch_->advance(share_ * fraction); }

  int threads() const { return threads_; }
  Watch& watch() const { return *watch_; }

  // OpenMP's own default; 1 in a build without it.
  static int default_threads();

 private:
  int threads_;
  Watch* watch_;
  double share_;
};

// Runs task(begin, end) over ranges of blocks, each of which costs so many operations.
void for_blocks(const Workers& workers, Index blocks, double block_cost,
                const std::function<void(Index, Index)>& task);

}  // namespace nonneg
