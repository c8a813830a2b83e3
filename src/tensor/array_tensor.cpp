// A tensor held as an array. A row's right-hand side is the array contracted with the other
// factors, and its Gram matrix is the weights contracted with the products of their pairs of
// columns.
#include <algorithm>

#include "linalg/products.h"
#include "tensor/contraction.h"

namespace nonneg::tensor {
namespace {

template <class T>
class ArraySums {
 public:
  // Without `weights`, all rows share one Gram matrix.
  ArraySums(const Fibres& values, const Fibres* weights, const Workers& workers)
      : workers_(workers), values_(values, workers), known_(values.order()), grams_(known_) {
    if (weights != nullptr) weights_.emplace(*weights, workers);
  }

  void visit(Index mode, const ModeFactors& factors, const Visitor<double>& visitor) {
    for (Index other = 0; other < length(factors); ++other) {
      if (other != mode) refresh(other, factors[other]);
    }
    const Index size = factors[mode].rows();
    const Index rank = factors[mode].cols();
    Factor<double> first = values_.without(mode, size);
    Factor<double> second = weights_ ? weights_->without(mode, size) : shared_gram(mode, rank);
    const auto cost = static_cast<double>(4 * rank * first.block_size());
    for_blocks(workers_, first.blocks(), cost, [&](Index begin, Index end) {
      Vector gram(weights_ ? 0 : second.block_size());
      double no_loss[kLanes] = {};
      for (Index block = begin; block < end; ++block) {
        std::copy_n(second.block(0), gram.size(), gram.begin());
        visitor({block, first.block(block), weights_ ? second.block(block) : gram.data(), no_loss});
      }
    });
  }

 private:
  void refresh(Index mode, const Matrix& factor) {
    if (std::equal(factor.begin(), factor.end(), known_[mode].begin(), known_[mode].end())) return;
    known_[mode] = factor;
    Factor<T> packed(factor);
    if (weights_) {
      Factor<T> pairs(packed.size(), pair_count(packed.rank()));
      for (Index block = 0; block < packed.blocks(); ++block) {
        kernels<T>().pairs(packed.block(block), packed.rank(), pairs.block(block));
      }
      weights_->set(mode, std::move(pairs));
    } else {
      const Factor<double> rounded = packed.template copy<double>();
      grams_[mode] = inner(rounded, rounded, workers_);
    }
    values_.set(mode, std::move(packed));
  }

  // One block, with the same matrix in every lane.
  Factor<double> shared_gram(Index mode, Index rank) const {
    Factor<double> block(kLanes, pair_count(rank));
    for (Index r = 0; r < rank; ++r) {
      for (Index l = 0; l <= r; ++l) {
        double product = 1;
        for (Index other = 0; other < length(grams_); ++other) {
          if (other != mode) product *= grams_[other](r, l);
        }
        std::fill_n(&block(0, pair_index(r, l)), kLanes, product);
      }
    }
    return block;
  }

  Workers workers_;
  Contraction<T> values_;
  std::optional<Contraction<T>> weights_;
  ModeFactors known_;
  std::vector<Matrix> grams_;
};

// The array as a matrix, as square as can be, with the modes before `split` in its rows.
struct Unfolding {
  Index split = 1;
  std::unique_ptr<Data> matrix;
};

Unfolding unfold(const DenseArray& x, const Workers& workers) {
  const Index cells = x.cells();
  Index split = 1;
  Index rows = x.sizes[0];
  while (split + 1 < length(x.sizes) && rows * x.sizes[split] <= cells / rows) {
    rows *= x.sizes[split++];
  }
  return {split,
          make_data(DenseMatrix{rows, cells / rows, x.x, x.weights}, {Side::columns, 0}, workers)};
}

std::vector<std::vector<bool>> seen_slices(const DenseArray& x, const Unfolding& unfolding) {
  std::vector<std::vector<bool>> seen;
  for (Index mode = 0, step = 1; mode < length(x.sizes); step *= x.sizes[mode++]) {
    if (mode == unfolding.split) step = 1;
    const Side side = mode < unfolding.split ? Side::rows : Side::columns;
    const std::vector<Margin>& margins = unfolding.matrix->summary().margins[side];
    std::vector<bool>& slices = seen.emplace_back(x.sizes[mode], false);
    for (Index i = 0; i < length(margins); ++i) {
      if (margins[i].weight > 0) slices[i / step % x.sizes[mode]] = true;
    }
  }
  return seen;
}

// Of the factors from `begin` up to `end`, the first running fastest.
Factor<double> khatri_rao(const ModeFactors& factors, Index begin, Index end) {
  Matrix product = factors[begin];
  for (Index mode = begin + 1; mode < end; ++mode) {
    const Matrix& slow = factors[mode];
    Matrix longer(product.rows() * slow.rows(), slow.cols());
    double* out = longer.data();
    for (Index r = 0; r < slow.cols(); ++r) {
      for (Index j = 0; j < slow.rows(); ++j) {
        for (Index i = 0; i < product.rows(); ++i) *out++ = product(i, r) * slow(j, r);
      }
    }
    product = std::move(longer);
  }
  return Factor<double>(product);
}

class ArrayTensor final : public TensorData {
 public:
  ArrayTensor(const DenseArray& x, std::shared_ptr<void> storage, Unfolding unfolding)
      : TensorData(x.sizes, unfolding.matrix->summary(), seen_slices(x, unfolding)),
        storage_(std::move(storage)),
        x_(x),
        unfolding_(std::move(unfolding)),
        values_(Fibres::of_values(x, summary())),
        weights_(summary().complete ? nullptr : Fibres::of_weights(x, summary())) {}

  ModeSums mode_sums(Precision precision, const Workers& workers) const override {
    return precision == Precision::single ? sums_in<float>(workers) : sums_in<double>(workers);
  }

  double squared_error(const ModeFactors& factors, const Workers& workers) const override {
    const Factor<double> rows = khatri_rao(factors, 0, unfolding_.split);
    return total_loss(
        khatri_rao(factors, unfolding_.split, order()), workers,
        [&](const Pass<double>& pass) { unfolding_.matrix->sums(Side::columns, rows, pass); });
  }

  EntryList entries(OwnedEntries& space) const override {
    space = observed_entries(x_);
    return space.list();
  }

  Index last_mode() const override { return values_->axis(); }

  double sweep_cost(Index rank) const override {
    return values_->cost() * static_cast<double>(rank) +
           (weights_ ? weights_->cost() * static_cast<double>(pair_count(rank)) : 0);
  }

 private:
  template <class T>
  ModeSums sums_in(const Workers& workers) const {
    const auto sums = std::make_shared<ArraySums<T>>(*values_, weights_.get(), workers);
    return [sums](Index mode, const ModeFactors& factors, const Visitor<double>& visit) {
      sums->visit(mode, factors, visit);
    };
  }

  std::shared_ptr<void> storage_;
  DenseArray x_;
  Unfolding unfolding_;
  std::unique_ptr<Fibres> values_;
  std::unique_ptr<Fibres> weights_;
};

}  // namespace

std::unique_ptr<TensorData> hold_as_array(const DenseArray& x, std::shared_ptr<void> storage,
                                          const Workers& workers) {
  return std::make_unique<ArrayTensor>(x, std::move(storage), unfold(x, workers));
}

}  // namespace nonneg::tensor
