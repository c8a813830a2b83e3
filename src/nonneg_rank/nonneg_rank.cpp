#include "nonneg_rank/nonneg_rank.h"

#include <numeric>
#include <utility>

#include "exact/vectors.h"
#include "nonneg_rank/rectangle_cover.h"
#include "nonneg_rank/witness.h"

namespace nonneg::exact {
namespace {

// The operations that each bound may spend, over all blocks: about a second's worth.
constexpr double kOperations = 1e9;
// The search runs on the vector kernels, which do many more in that time.
constexpr double kOperationsPerStart = 1e8;

// Rows and columns that share no positive entry with the rest. Every rank is a sum over blocks.
struct Block {
  std::vector<Index> rows;
  std::vector<Index> columns;
};

std::vector<Block> find_blocks(const Matrix& x) {
  // Union-find over the rows, then the columns.
  std::vector<Index> parent(x.rows() + x.cols());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](Index line) {
    while (parent[line] != line) line = parent[line] = parent[parent[line]];
    return line;
  };
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      if (x(i, j) == 0) continue;
      const Index column_root = root(x.rows() + j);
      parent[column_root] = root(i);
    }
  }
  std::vector<Block> blocks(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    if (const Index row = root(x.rows() + j); row < x.rows()) blocks[row].columns.push_back(j);
  }
  for (Index i = 0; i < x.rows(); ++i) blocks[root(i)].rows.push_back(i);
  const auto is_zero = [](const Block& block) { return block.columns.empty(); };
  blocks.erase(std::remove_if(blocks.begin(), blocks.end(), is_zero), blocks.end());
  return blocks;
}

// A block with 1 as the largest entry of every row and column, which changes none of its ranks.
struct Scaled {
  Matrix x;
  Vector row_scales;
  Vector column_scales;
};

Scaled scale_block(const Matrix& x, const Block& block) {
  const Index rows = length(block.rows);
  Scaled result{Matrix(rows, length(block.columns)),
                Vector(rows, std::numeric_limits<double>::denorm_min()),
                {}};
  for (Index j = 0; j < result.x.cols(); ++j) {
    double* column = result.x.column(j);
    for (Index i = 0; i < rows; ++i) column[i] = x(block.rows[i], block.columns[j]);
    divide(column, result.column_scales.emplace_back(largest_modulus(column, rows)), rows);
    for (Index i = 0; i < rows; ++i) {
      result.row_scales[i] = std::max(result.row_scales[i], column[i]);
    }
  }
  for (Index j = 0; j < result.x.cols(); ++j) {
    for (Index i = 0; i < rows; ++i) result.x(i, j) /= result.row_scales[i];
  }
  return result;
}

Factorization transposed(const Factorization& factors) {
  return {factors.h.transposed(), factors.w.transposed()};
}

Factorization factor_by_identity(const Matrix& x) {
  const Index size = std::min(x.rows(), x.cols());
  Matrix identity(size, size);
  for (Index k = 0; k < size; ++k) identity(k, k) = 1;
  return size == x.rows() ? Factorization{identity, x} : Factorization{x, identity};
}

class BlockBounds {
 public:
  BlockBounds(const Matrix& x, double share, const Workers& workers)
      : x_(x), share_(share), workers_(workers) {}

  NonnegRank find(Index starts, const Random& random) {
    const Span span = find_span(x_, 0, workers_);
    result_ = {span.rank(), span.rank(), factor_by_identity(x_), Witness::kIdentity};
    // Up to rank 2 the extreme columns always settle it, so they get all the time they need.
    const Budget budget(span.rank() <= 2 ? kInfinity : share_ * kOperations, workers_);
    if (is_open()) {
      offer(factor_by_extreme_columns(x_, span, upper(), budget, workers_), Witness::kSeparable);
    }
    if (is_open()) {
      const Matrix rows = x_.transposed();
      const auto factors =
          factor_by_extreme_columns(rows, find_span(rows, 0, workers_), upper(), budget, workers_);
      if (factors) offer(transposed(*factors), Witness::kSeparable);
    }
    if (is_open()) result_.lower = bound_rectangle_cover(x_, result_.rank, upper(), budget);
    if (is_open() && result_.lower == result_.rank) {
      offer(factor_by_rank_reduction(x_, result_.rank, budget), Witness::kReduction);
    }
    search(starts, random);
    return std::move(result_);
  }

 private:
  Index upper() const { return result_.factors.size(); }
  bool is_open() const { return result_.lower < upper(); }

  // The lower bound is often the answer, so it goes first; then the gap is halved.
  void search(Index starts, const Random& random) {
    const double operations = share_ * kOperationsPerStart * static_cast<double>(starts);
    Index end = result_.lower;
    while (end < upper() && affords_search(x_, end, operations)) ++end;
    for (Index low = result_.lower, size = low; low < end; size = (low + end) / 2) {
      auto factors = factor_by_search(x_, size, starts, operations, random.stream(size), workers_);
      if (offer(std::move(factors), Witness::kSearch)) {
        end = size;
      } else {
        low = size + 1;
      }
    }
  }

  // Keeps factors that are smaller than the best so far, once they are seen to be exact.
  bool offer(std::optional<Factorization> factors, Witness witness) {
    if (!factors || factors->size() >= upper() || factors->size() < result_.lower) return false;
    const Vector errors = column_errors(x_, *factors, workers_);
    for (Index j = 0; j < x_.cols(); ++j) {
      if (!(errors[j] <= kExact * norm(x_.column(j), x_.rows()))) return false;
    }
    result_.factors = std::move(*factors);
    result_.witness = witness;
    return true;
  }

  const Matrix& x_;
  double share_;
  const Workers& workers_;
  NonnegRank result_;
};

// Undoes the scaling of a block's factors, and writes them in from component `first` on.
void place_block(Factorization factors, const Block& block, const Scaled& scaled, Index first,
                 Factorization& whole) {
  for (Index k = 0; k < factors.size(); ++k) {
    for (Index i = 0; i < factors.w.rows(); ++i) factors.w(i, k) *= scaled.row_scales[i];
    // The squares of a component that lives on faint rows would vanish.
    const double largest = largest_modulus(factors.w.column(k), factors.w.rows());
    if (largest > 0) divide(factors.w.column(k), largest, factors.w.rows());
    for (Index j = 0; j < factors.h.cols(); ++j) factors.h(k, j) *= largest;
  }
  move_scale_to_h(factors);
  for (Index k = 0; k < factors.size(); ++k) {
    for (Index i = 0; i < factors.w.rows(); ++i)
      whole.w(block.rows[i], first + k) = factors.w(i, k);
    for (Index j = 0; j < factors.h.cols(); ++j) {
      whole.h(first + k, block.columns[j]) = factors.h(k, j) * scaled.column_scales[j];
    }
  }
}

}  // namespace

NonnegRank bound_nonneg_rank(const Matrix& x, Index starts, const Random& random,
                             const Workers& workers) {
  const std::vector<Block> blocks = find_blocks(x);
  // A block with under four rows or columns has full rank, or rank 2 at most: it spends nothing.
  const auto hard_blocks = std::count_if(blocks.begin(), blocks.end(), [](const Block& block) {
    return std::min(block.rows.size(), block.columns.size()) > 3;
  });
  const double share = 1 / std::max(1.0, static_cast<double>(hard_blocks));

  NonnegRank result;
  std::vector<Scaled> scaled;
  std::vector<Factorization> parts;
  Index upper = 0;
  for (Index b = 0; b < length(blocks); ++b) {
    scaled.push_back(scale_block(x, blocks[b]));
    NonnegRank part = BlockBounds(scaled.back().x, share, workers).find(starts, random.stream(b));
    result.rank += part.rank;
    result.lower += part.lower;
    result.witness = std::max(result.witness, part.witness);
    upper += part.factors.size();
    parts.push_back(std::move(part.factors));
  }
  result.factors = {Matrix(x.rows(), upper), Matrix(upper, x.cols())};
  for (Index b = 0, first = 0; b < length(blocks); first += parts[b++].size()) {
    place_block(parts[b], blocks[b], scaled[b], first, result.factors);
  }
  return result;
}

}  // namespace nonneg::exact
