#include "core/watch.h"

#include <utility>

namespace nonneg {

Watch::Watch(Hook hook) : hook_(std::move(hook)) {}

void Watch::advance(double fraction) {
  double seen = done_;
  while (!done_.compare_exchange_weak(seen, seen + fraction)) continue;
}

void Watch::poll() {
  constexpr double kSecondsBetweenCalls = 0.1;
  if (stopped_) std::rethrow_exception(reason_);
  if (!on_main_thread() || seconds() < last_call_ + kSecondsBetweenCalls) return;
  last_call_ = seconds();
  try {
    hook_(done_);
  } catch (...) {
    reason_ = std::current_exception();
    stopped_ = true;
    throw;
  }
}

}  // namespace nonneg
