#include "tensor/contraction.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "core/random.h"
#include "linalg/products.h"

namespace nonneg::tensor {
namespace {

double sweep_operations(Index kinds, Index fibre_length, Index fibres, Index order) {
  constexpr Index kPerRowProduct = 4;
  return static_cast<double>(2 * kinds * fibre_length + kPerRowProduct * fibres * order);
}

Index step_along(const DenseArray& x, Index axis) {
  return std::accumulate(x.sizes.begin(), x.sizes.begin() + axis, Index{1}, std::multiplies<>());
}

// For each cell, the bits of its weight, well mixed; 0 where it is missing.
std::vector<std::uint64_t> weight_codes(const DenseArray& x, Index first, Index count) {
  std::vector<std::uint64_t> codes(count);
  for (Index i = 0; i < count; ++i) codes[i] = x.observed(first + i) ? 1 : 0;
  if (x.weights == nullptr) return codes;
  for (Index i = 0; i < count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, x.weights + first + i, sizeof bits);
    codes[i] *= Random(bits).bits() | 1;
  }
  return codes;
}

// For each axis, a hash of the weights of each fibre: their sum with a random key for each
// position. Two different fibres agree with a chance of about 2^-63.
std::vector<std::vector<std::uint64_t>> hash_fibres(const DenseArray& x) {
  const Index order = length(x.sizes);
  const Index cells = x.cells();
  const Index run = x.sizes[0];
  std::vector<std::uint64_t> keys(*std::max_element(x.sizes.begin(), x.sizes.end()));
  Random random(1);
  for (std::uint64_t& key : keys) key = random.bits();
  std::vector<std::vector<std::uint64_t>> hashes;
  hashes.reserve(order);
  for (const Index size : x.sizes) hashes.emplace_back(cells / size, 0);

  for (Index first = 0; first < cells; first += run) {
    const std::vector<std::uint64_t> codes = weight_codes(x, first, run);
    hashes[0][first / run] =
        std::inner_product(codes.begin(), codes.end(), keys.begin(), std::uint64_t{0});
    for (Index axis = 1, step = run; axis < order; step *= x.sizes[axis++]) {
      const std::uint64_t key = keys[first / step % x.sizes[axis]];
      std::uint64_t* const hash =
          &hashes[axis][first / (step * x.sizes[axis]) * step + first % step];
      for (Index i = 0; i < run; ++i) hash[i] += codes[i] * key;
    }
  }
  return hashes;
}

Index longest_mode(const DenseArray& x) {
  return std::max_element(x.sizes.begin(), x.sizes.end()) - x.sizes.begin();
}

}  // namespace

std::unique_ptr<Fibres> Fibres::of_values(const DenseArray& x, const Summary& summary) {
  const Index axis = longest_mode(x);
  std::vector<int> kinds(x.cells() / x.sizes[axis]);
  std::iota(kinds.begin(), kinds.end(), 0);
  return std::make_unique<Fibres>(x, summary, true, axis, std::move(kinds));
}

std::unique_ptr<Fibres> Fibres::of_weights(const DenseArray& x, const Summary& summary) {
  const std::vector<std::vector<std::uint64_t>> hashes = hash_fibres(x);
  const Index order = length(x.sizes);
  double least = INFINITY;
  Index best_axis = 0;
  std::vector<int> best_kinds;
  for (Index turn = 0; turn < order; ++turn) {
    const Index axis = (longest_mode(x) + turn) % order;
    const Index fibres = length(hashes[axis]);
    std::unordered_map<std::uint64_t, int> kind_of;
    const auto cost = [&] {
      return sweep_operations(length(kind_of), x.sizes[axis], fibres, order);
    };
    std::vector<int> kinds;
    for (Index fibre = 0; fibre < fibres && cost() < least; ++fibre) {
      kinds.push_back(kind_of.try_emplace(hashes[axis][fibre], kind_of.size()).first->second);
    }
    if (cost() >= least) continue;
    least = cost();
    best_axis = axis;
    best_kinds = std::move(kinds);
  }
  return std::make_unique<Fibres>(x, summary, false, best_axis, std::move(best_kinds));
}

Fibres::Fibres(DenseArray x, const Summary& summary, bool with_values, Index axis,
               std::vector<int> kinds)
    : x_(std::move(x)),
      scale_(summary.scale),
      weight_scale_(summary.weight_scale),
      with_values_(with_values),
      axis_(axis),
      step_(step_along(x_, axis)),
      index_(x_.sizes.size()) {
  const Index fibres = length(kinds);
  for (Index fibre = 0; fibre < fibres; ++fibre) {
    if (kinds[fibre] < length(first_cell_)) continue;
    first_cell_.push_back(fibre / step_ * step_ * x_.sizes[axis] + fibre % step_);
  }
  index_[axis] = std::move(kinds);
  for (Index mode = 0, repeats = 1; mode < order(); ++mode) {
    if (mode == axis) continue;
    std::vector<int>& levels = index_[mode];
    levels.reserve(fibres);
    while (length(levels) < fibres) {
      for (int level = 0; level < x_.sizes[mode]; ++level) {
        levels.insert(levels.end(), repeats, level);
      }
    }
    repeats *= x_.sizes[mode];
  }
}

double Fibres::cost() const {
  return sweep_operations(length(first_cell_), x_.sizes[axis_], count(), order());
}

// The second loop is vector code, without a branch for the gaps to mispredict.
template <class T>
void Fibres::read(Index offset, const Index* cells, Index count, T* out) const {
  double values[kLanes] = {};
  double weights[kLanes] = {};
  for (Index lane = 0; lane < count; ++lane) {
    const Index cell = offset + cells[lane];
    values[lane] = x_.x[cell];
    weights[lane] = x_.weights != nullptr ? x_.weights[cell] * weight_scale_ : 1;
  }
  const double scale = with_values_ ? scale_ : 0;
  const double constant = with_values_ ? 0 : 1;
  for (Index lane = 0; lane < kLanes; ++lane) {
    const double product = (values[lane] * scale + constant) * weights[lane];
    out[lane] = static_cast<T>(std::isnan(product) ? 0 : product);
  }
}

template <class T>
const Factor<T>& Fibres::packed(const Workers& workers) const {
  return std::get<Lazy<Factor<T>>>(packed_).get([&] {
    std::vector<Index> steps(x_.sizes[axis_]);
    for (Index i = 0; i < length(steps); ++i) steps[i] = i * step_;
    const std::vector<Index>& items = is_long() ? steps : first_cell_;
    const std::vector<Index>& components = is_long() ? first_cell_ : steps;
    Factor<T> result(length(items), length(components));
    const auto pack = [&](Index block) {
      T* out = result.block(block);
      for (const Index offset : components) {
        read(offset, &items[block * kLanes], result.lanes(block), out);
        out += kLanes;
      }
    };
    for_blocks(workers, result.blocks(), 16.0 * static_cast<double>(result.block_size()),
               [&](Index begin, Index end) {
                 for (Index block = begin; block < end; ++block) pack(block);
               });
    return result;
  });
}

template <class T>
Contraction<T>::Contraction(const Fibres& fibres, const Workers& workers)
    : fibres_(fibres), workers_(workers), rows_(fibres.order()) {}

template <class T>
void Contraction<T>::set(Index mode, Factor<T> factor) {
  width_ = factor.rank();
  if (mode == fibres_.axis()) {
    along_axis_ = std::move(factor);
  } else {
    rows_[mode] = to_rows(factor, workers_);
  }
}

template <class T>
Factor<double> Contraction<T>::without(Index mode, Index size) {
  const Factor<T>& packed = fibres_.packed<T>(workers_);
  const Index axis = fibres_.axis();
  if (mode == axis) {
    const Factor<T> products =
        sum_products(axis, fibres_.is_long() ? packed.rank() : packed.size());
    if (!fibres_.is_long()) return Factor<double>(inner(packed, products, workers_));
    return multiply(packed, products.to_matrix(), workers_).template release<double>(&workers_);
  }
  if (!along_axis_.empty()) {
    rows_[axis] = to_rows(fibres_.is_long() ? Factor<T>(inner(packed, along_axis_, workers_))
                                            : multiply(packed, along_axis_.to_matrix(), workers_),
                          workers_);
    along_axis_ = {};
  }
  return sum_products(mode, size).template release<double>();
}

template <class T>
Factor<T> Contraction<T>::sum_products(Index mode, Index size) const {
  constexpr Index kRun = 256;
  const Kernels<T>& loops = kernels<T>();
  const Index stride = row_stride<T>(width_);
  std::vector<Index> others(fibres_.order());
  std::iota(others.begin(), others.end(), 0);
  others.erase(others.begin() + mode);

  // Two other modes need no more than the kernel. One is multiplied by ones; more, in advance.
  Buffer<T> products(length(others) == 2 ? 0 : kRun * stride);
  products.fill(1);
  int in_order[kRun];
  std::iota(in_order, in_order + kRun, 0);
  Factor<T> result(size, width_);
  Buffer<T> sums(result.blocks() * kLanes * stride);
  sums.fill(0);
  for (Index first = 0; first < fibres_.count(); first += kRun) {
    const Index count = std::min(kRun, fibres_.count() - first);
    const auto rows = [&](Index other) { return rows_[others[other]].data(); };
    const auto index = [&](Index other) { return fibres_.index(others[other]) + first; };
    const T* rest = length(others) > 1 ? rows(1) : products.data();
    const int* rest_index = length(others) > 1 ? index(1) : in_order;
    for (Index other = 2; other < length(others); ++other) {
      loops.gather_times(rest, rest_index, rows(other), index(other), count, stride,
                         products.data());
      rest = products.data();
      rest_index = in_order;
    }
    loops.scatter_times(rows(0), index(0), rest, rest_index, count, stride, sums.data(),
                        fibres_.index(mode) + first);
  }
  for (Index block = 0; block < result.blocks(); ++block) {
    loops.to_block(sums.data() + block * kLanes * stride, width_, result.block(block));
  }
  return result;
}

template class Contraction<float>;
template class Contraction<double>;

}  // namespace nonneg::tensor
