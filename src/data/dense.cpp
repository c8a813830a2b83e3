// A dense matrix. Single precision keeps a packed copy for each side, together the size of the
// input; double precision packs each panel as it goes, unless the matrix is small.
#include "data/data.h"
#include "data/panels.h"
#include "linalg/products.h"

namespace nonneg {
namespace {

// Reads the caller's arrays.
template <class T>
class StoredPanels final : public Panels<T> {
 public:
  StoredPanels(const DenseMatrix& matrix, bool by_columns, const Summary& summary)
      : matrix_(matrix), by_columns_(by_columns), summary_(summary) {}

  Index items() const override { return by_columns_ ? matrix_.columns : matrix_.rows; }
  Index depth() const override { return by_columns_ ? matrix_.rows : matrix_.columns; }

  const T* values(Index block, Index first, Index count, T* buffer) const override {
    pack(matrix_.x, summary_.scale, block, first, count, buffer);
    if (matrix_.weights != nullptr) hide_unweighted(block, first, count, buffer);
    return buffer;
  }

  const T* weights(Index block, Index first, Index count, T* buffer) const override {
    if (matrix_.weights == nullptr) return nullptr;
    pack(matrix_.weights, summary_.weight_scale, block, first, count, buffer);
    return buffer;
  }

 private:
  Index lanes(Index block) const { return std::min(kLanes, items() - block * kLanes); }
  Index place(Index item, Index position) const {
    return by_columns_ ? item * matrix_.rows + position : position * matrix_.rows + item;
  }

  void pack(const double* from, double scale, Index block, Index first, Index count, T* to) const {
    from += place(block * kLanes, first);
    const Index used = lanes(block);
    if (used < kLanes) std::fill_n(to, count * kLanes, T{0});
    if (by_columns_) {
      kernels<T>().transpose(from, matrix_.rows, used, count, scale, to, kLanes);
    } else {
      kernels<T>().pack(from, matrix_.rows, used, count, scale, to);
    }
  }

  // Whatever stands under a weight of 0, even Inf, has no effect.
  void hide_unweighted(Index block, Index first, Index count, T* values) const {
    for (Index t = 0; t < count; ++t) {
      for (Index lane = 0; lane < lanes(block); ++lane) {
        if (matrix_.weights[place(block * kLanes + lane, first + t)] > 0) continue;
        values[t * kLanes + lane] = std::numeric_limits<T>::quiet_NaN();
      }
    }
  }

  const DenseMatrix& matrix_;
  bool by_columns_;
  const Summary& summary_;
};

template <class T>
class PackedPanels final : public Panels<T> {
 public:
  PackedPanels(const Panels<T>& from, bool weighted, const Workers& workers)
      : values_(from.items(), from.depth()), weights_(weighted ? from.items() : 0, from.depth()) {
    for_blocks(workers, values_.blocks(), 16.0 * static_cast<double>(values_.block_size()),
               [&](Index begin, Index end) {
                 for (Index b = begin; b < end; ++b) {
                   from.values(b, 0, from.depth(), values_.block(b));
                   if (weighted) from.weights(b, 0, from.depth(), weights_.block(b));
                 }
               });
  }

  Index items() const override { return values_.size(); }
  Index depth() const override { return values_.rank(); }

  const T* values(Index block, Index first, Index /*count*/, T* /*buffer*/) const override {
    return values_.block(block) + first * kLanes;
  }
  const T* weights(Index block, Index first, Index /*count*/, T* /*buffer*/) const override {
    return weights_.empty() ? nullptr : weights_.block(block) + first * kLanes;
  }

 private:
  Factor<T> values_;
  Factor<T> weights_;
};

class DenseData final : public DataOfKind<DenseData> {
 public:
  DenseData(const DenseMatrix& matrix, Side stored, Summary summary)
      : DataOfKind(std::move(summary)), matrix_(matrix), stored_(stored) {}

  std::unique_ptr<Panels<double>> panels(Side side, const Workers& /*workers*/) const override {
    return std::make_unique<StoredPanels<double>>(matrix_, side == stored_, summary());
  }

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    constexpr double kSmall = 1 << 18;
    const StoredPanels<T> stored(matrix_, side == stored_, summary());
    if (std::is_same_v<T, double> && summary().cells() > kSmall)
      return panel_sums(stored, other, pass);
    const auto pack = [&] {
      return PackedPanels<T>(stored, matrix_.weights != nullptr, pass.workers);
    };
    panel_sums(std::get<Packed<T>>(packed_)[side].get(pack), other, pass);
  }

 private:
  template <class T>
  using Packed = BySide<Lazy<PackedPanels<T>>>;

  DenseMatrix matrix_;
  Side stored_;
  std::tuple<Packed<float>, Packed<double>> packed_;
};

}  // namespace

std::unique_ptr<Data> make_data(const DenseMatrix& x, Reading reading, const Workers& workers) {
  Summary summary =
      summarise({x.rows, x.columns, reading.stored, x.x, x.weights}, reading.scale, workers);
  return std::make_unique<DenseData>(x, reading.stored, std::move(summary));
}

}  // namespace nonneg
