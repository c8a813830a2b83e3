#include "core/workers.h"

#include <algorithm>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace nonneg {
namespace {

// Hands tasks to threads, and keeps exceptions from leaving a parallel region.
class TaskQueue {
 public:
  TaskQueue(Index count, const std::function<void(Index)>& task, Watch& watch)
      : count_(count), task_(task), watch_(watch) {}

  void work() noexcept {
    ++busy_;
    guard([this] {
      for (Index index = next_++; index < count_; index = next_++) {
        watch_.poll();
        task_(index);
      }
    });
    --busy_;
    if (watch_.on_main_thread()) guard([this] { watch_the_others(); });
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Only the main thread hears an interrupt, so it must not just wait at the barrier.
  void watch_the_others() {
    const Stopwatch waited;
    while (busy_ > 0) {
      if (waited.seconds() < 1e-3) continue;
      watch_.poll();
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  template <class Body>
  void guard(const Body& body) noexcept {
    try {
      body();
    } catch (...) {
      next_ = count_;
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  Index count_;
  const std::function<void(Index)>& task_;
  Watch& watch_;
  std::atomic<Index> next_{0};
  std::atomic<int> busy_{0};
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace

void Workers::for_each(Index count, const std::function<void(Index)>& task) const {
  if (threads_ == 1 || count <= 1) {  // never enters OpenMP, which hangs in a forked child
    for (Index index = 0; index < count; ++index) {
      watch_->poll();
      task(index);
    }
    return;
  }
  TaskQueue queue(count, task, *watch_);
#ifdef _OPENMP
#pragma omp parallel num_threads(threads_)
#endif
  queue.work();
  queue.rethrow();
}

void Workers::for_ranges(Index count, Index size,
                         const std::function<void(Index, Index)>& task) const {
  for_each(ceil_div(count, size),
           [&](Index range) { task(range * size, std::min(count, (range + 1) * size)); });
}

Workers Workers::for_work(double operations) const {
  constexpr double kOperationsPerThread = 5e4;
  return {static_cast<int>(std::clamp<double>(operations / kOperationsPerThread, 1, threads_)),
          *watch_, share_};
}

void for_blocks(const Workers& workers, Index blocks, double block_cost,
                const std::function<void(Index, Index)>& task) {
  // Enough tasks to even out the threads, each short enough to answer an interrupt.
  const Workers team = workers.for_work(static_cast<double>(blocks) * block_cost);
  const Index tasks = team.threads() == 1 ? 1 : 8 * Index{team.threads()};
  const auto longest = static_cast<Index>(2e7 / std::max(block_cost, 1.0));
  team.for_ranges(blocks, std::max<Index>(1, std::min(ceil_div(blocks, tasks), longest)), task);
}

int Workers::default_threads() {
#ifdef _OPENMP
  return std::min(omp_get_max_threads(), omp_get_thread_limit());
#else
  return 1;
#endif
}

}  // namespace nonneg
