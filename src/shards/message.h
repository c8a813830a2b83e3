// What travels between a fit and the hosts of its shards. Both ends run the same version of this
// code, so values go as their bytes, and are read in the order in which they were written.
#pragma once

#include <cstring>
#include <type_traits>

#include "core/error.h"
#include "models/columns.h"

namespace nonneg {

using Bytes = std::vector<unsigned char>;

// A request starts with its task and the size of its numbers. Each host gets its own part of an h.
enum class Task {
  survey,   // -> Summary
  rescale,  // scale
  walk,     // WalkOrder, w, h -> SideSums
  scores,   // w, Loss, Terms -> h
  start,    // Penalty, h
  pass,     // Verdict, w, HalfStep, Request -> PassResult, SideSums
  loss,     // w, Loss -> double
  kept,     // Verdict -> h
};

// On the last trial. It goes with the next request, so that an iteration is one exchange.
enum class Verdict { none, accept, reject };

struct WalkOrder {
  Side side;
  Request request;
  bool kl_linear;
  bool complete;
};

// The sums of all the items of one side.
template <class T>
struct SideSums {
  Factor<T> first;
  Factor<T> second;
  Factor<double> loss;

  static SideSums zeros(Index size, Index rank, Sums sums) {
    return {Factor<T>::zeros(size, rank), Factor<T>::zeros(size, second_rank(sums, rank)),
            Factor<double>::zeros(size, 1)};
  }

  BlockSums<T> block(Index b) { return {b, first.block(b), second.block(b), loss.block(b)}; }

  void add(const BlockSums<T>& sums) {
    const auto add_to = [&](auto& total, const auto* part) {
      auto* const to = total.block(sums.block);
      std::transform(to, to + total.block_size(), part, to, std::plus<>());
    };
    add_to(first, sums.first);
    add_to(second, sums.second);
    add_to(loss, sums.loss);
  }

  void paste(Index at, const SideSums& part) {
    first.paste(at, part.first, 0, part.first.size());
    second.paste(at, part.second, 0, part.first.size());
    loss.paste(at, part.loss, 0, part.first.size());
  }
};

// Calls use(fields...). A structured binding stops compiling when its type gains a field.
template <class Value, class Use>
void with_fields(Value& value, const Use& use) {
  using Type = std::remove_const_t<Value>;
  if constexpr (std::is_same_v<Type, HalfStep>) {
    auto& [a, b, c, d, e, f, g, h, i] = value;
    use(a, b, c, d, e, f, g, h, i);
  } else if constexpr (std::is_same_v<Type, Terms>) {
    auto& [a, b, c, d] = value;
    use(a, b, c, d);
  } else if constexpr (std::is_same_v<Type, PassResult> || std::is_same_v<Type, Moments>) {
    auto& [a, b] = value;
    use(a, b);
  } else if constexpr (std::is_same_v<Type, Summary>) {
    using Sums = std::conditional_t<std::is_const_v<Value>, const Totals, Totals>;
    use(static_cast<Sums&>(value), value.weight, value.squares, value.size, value.margins.rows,
        value.margins.columns, value.scale, value.weight_scale, value.complete);
  } else {
    auto& [first, second, loss] = value;
    use(first, second, loss);
  }
}

class Writer {
 public:
  template <class... Values>
  static Bytes pack(const Values&... values) {
    Writer writer;
    (writer.put(values), ...);
    return std::move(writer.bytes_);
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      put_all(&value, 1);
    } else {
      with_fields(value, [this](const auto&... fields) { (this->put(fields), ...); });
    }
  }
  template <class Value>
  void put(const std::vector<Value>& values) {
    put(length(values));
    put_all(values.data(), length(values));
  }
  void put(const Matrix& matrix) {
    put(matrix.rows());
    put(matrix.cols());
    put_all(matrix.data(), matrix.size());
  }
  template <class T>
  void put(const Factor<T>& factor) {
    put(factor.size());
    put(factor.rank());
    put_all(factor.block(0), factor.blocks() * factor.block_size());
  }

  template <class Value>
  void put_all(const Value* values, Index count) {
    const auto* const first = reinterpret_cast<const unsigned char*>(values);
    bytes_.insert(bytes_.end(), first, first + count * sizeof(Value));
  }

  Bytes bytes_;
};

class Reader {
 public:
  explicit Reader(const Bytes& bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  template <class Value>
  Value take() {
    Value value;
    get(value);
    return value;
  }

 private:
  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      get_all(&value, 1);
    } else {
      with_fields(value, [this](auto&... fields) { (this->get(fields), ...); });
    }
  }
  template <class Value>
  void get(std::vector<Value>& values) {
    values.resize(take<Index>());
    get_all(values.data(), length(values));
  }
  void get(Matrix& matrix) {
    const auto rows = take<Index>();
    matrix = Matrix(rows, take<Index>());
    get_all(matrix.data(), matrix.size());
  }
  template <class T>
  void get(Factor<T>& factor) {
    const auto size = take<Index>();
    factor = Factor<T>(size, take<Index>());
    get_all(factor.block(0), factor.blocks() * factor.block_size());
  }

  template <class Value>
  void get_all(Value* values, Index count) {
    const auto size = static_cast<Index>(count * sizeof(Value));
    if (size > end_ - next_) throw Error("A message from a worker was cut short.");
    if (size > 0) std::memcpy(values, next_, size);
    next_ += size;
  }

  const unsigned char* next_;
  const unsigned char* end_;
};

}  // namespace nonneg
