#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>

namespace nonneg {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// The link from running work to whoever started it: interrupts come in, progress goes out.
class Watch {
 public:
  // Gets the fraction done, a few times a second, on the thread that made the watch.
  // It stops the work by throwing.
  using Hook = std::function<void(double)>;

  explicit Watch(Hook hook);

  // Any thread may call these, often. Once the hook has thrown, every poll throws the same.
  void poll();
  void advance(double fraction);

  double seconds() const { return stopwatch_.seconds(); }
  bool on_main_thread() const { return std::this_thread::get_id() == main_thread_; }

 private:
  Hook hook_;
  Stopwatch stopwatch_;
  std::thread::id main_thread_ = std::this_thread::get_id();
  double last_call_ = 0;
  std::atomic<double> done_{0};
  std::atomic<bool> stopped_{false};
  std::exception_ptr reason_;
};

}  // namespace nonneg
