#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>

#include "core/matrix.h"

namespace nonneg {

// From operator new, in huge pages if there is room for some.
char* allocate_bytes(std::size_t bytes);

// Numbers on cache-line boundaries, left uninitialised so that the threads which fill them also
// take the page faults.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) : size_(size), storage_(allocate_bytes(size * sizeof(T) + kLine)) {}

  Index size() const { return size_; }
  T* data() const { return reinterpret_cast<T*>(storage_.get() + padding()); }
  T& operator[](Index i) const { return data()[i]; }
  void fill(T value) { std::fill_n(data(), size_, value); }

 private:
  static constexpr std::size_t kLine = 64;
  struct Release {
    void operator()(char* storage) const { ::operator delete(storage); }
  };

  std::size_t padding() const { return -reinterpret_cast<std::uintptr_t>(storage_.get()) % kLine; }

  Index size_ = 0;
  std::unique_ptr<char, Release> storage_;
};

}  // namespace nonneg
