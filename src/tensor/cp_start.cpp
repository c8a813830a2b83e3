#include "tensor/cp_start.h"

#include <algorithm>
#include <numeric>

#include "init/starts.h"
#include "tensor/lp_norm.h"

namespace nonneg::tensor {
namespace {

// The equal sizes at which the model has the data's mean.
double size_for_mean(const CpProblem& problem, const ModeFactors& factors) {
  double model_mean = 0;
  for (Index r = 0; r < problem.rank; ++r) {
    double product = 1;
    for (const Matrix& factor : factors) {
      product *= lp_norm(column_of(factor, r), 1) / static_cast<double>(factor.rows());
    }
    model_mean += product;
  }
  const Summary& summary = problem.data.summary();
  return summary.sum > 0 ? summary.sum / summary.weight / model_mean : 0;
}

// Scales x to a largest entry of 1, so that no square overflows, and returns the divisor.
double scale_to_one(Vector& x) {
  const double largest = lp_norm(x, kInfinity);
  for (double& value : x) value = largest > 0 ? value / largest : 0;
  return largest;
}

// A stable counting sort of entries by their level in a mode.
void sort_by_level(const EntryList& x, Index mode, std::vector<int>& entries) {
  const int* const level = x.index + mode * x.count;
  std::vector<int> next(x.sizes[mode] + 1, 0);
  for (Index e = 0; e < x.count; ++e) ++next[level[e]];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> sorted(x.count);
  for (const int e : entries) sorted[next[level[e] - 1]++] = e;
  entries = std::move(sorted);
}

// A mode's levels by those of its fibres that hold an entry.
class SparseUnfolding {
 public:
  SparseUnfolding(const EntryList& x, Index mode)
      : rows_(x.sizes[mode]), levels_(x.count), values_(x.count) {
    const auto level = [&](Index in_mode, Index e) { return x.index[in_mode * x.count + e]; };
    const auto same_fibre = [&](Index a, Index b) {
      for (Index other = 0; other < length(x.sizes); ++other) {
        if (other != mode && level(other, a) != level(other, b)) return false;
      }
      return true;
    };
    std::vector<int> order(x.count);
    std::iota(order.begin(), order.end(), 0);
    sort_by_level(x, mode, order);
    for (Index other = 0; other < length(x.sizes); ++other) {
      if (other != mode) sort_by_level(x, other, order);
    }
    for (int k = 0; k < x.count; ++k) {
      if (k == 0 || !same_fibre(order[k - 1], order[k])) starts_.push_back(k);
      levels_[k] = level(mode, order[k]) - 1;
      values_[k] = x.x[order[k]];
    }
    starts_.push_back(static_cast<int>(x.count));
  }

  SparseMatrix matrix() const {
    return {rows_, length(starts_) - 1, starts_.data(), levels_.data(), values_.data()};
  }

 private:
  Index rows_;
  std::vector<int> starts_;
  std::vector<int> levels_;
  Vector values_;
};

}  // namespace

Cp start_from(const CpProblem& problem, const ModeFactors& fixed, const ModeFactors& given,
              bool with_sizes, Random random) {
  Cp point{{}, Vector(problem.rank)};
  Vector sizes(problem.rank, problem.data.summary().scale);
  for (Index mode = 0; mode < problem.data.order(); ++mode) {
    const Index rows = problem.data.sizes()[mode];
    Matrix factor(rows, problem.rank);
    for (Index r = 0; r < problem.rank; ++r) {
      Vector column = given[mode].empty() ? Vector(rows, 0.0) : column_of(given[mode], r);
      const double largest = scale_to_one(column);
      sizes[r] *= largest * lp_norm(column, 2);
      for (Index i = 0; i < rows; ++i) {
        if (largest == 0) column[i] = random.uniform();
        if (problem.is_unidentified(mode, i)) column[i] = 0;
      }
      if (r < fixed[mode].cols()) scale_to_one(column = column_of(fixed[mode], r));
      set_column(factor, r, column);
    }
    problem.make_feasible(mode, factor);
    point.factors.emplace_back(rows, problem.rank, 1 / std::sqrt(rows));
    point.set_sized(mode, factor);
  }
  // Sizes far beyond the data's would overflow single precision, and are no use as a start.
  const bool usable =
      with_sizes && lp_norm(sizes, 1) < 1e10 * std::sqrt(problem.data.summary().squares);
  point.lambda = usable ? sizes : Vector(problem.rank, size_for_mean(problem, point.factors));
  return point;
}

ModeFactors singular_vectors(const CpProblem& problem, const Workers& workers) {
  OwnedEntries space;
  const EntryList entries = problem.data.entries(space);
  ModeFactors result;
  for (Index mode = 0; mode < problem.data.order(); ++mode) {
    const SparseUnfolding unfolding(entries, mode);
    const SparseMatrix matrix = unfolding.matrix();
    const Index count = std::min({problem.rank, matrix.rows, matrix.columns});
    const auto data = make_data(matrix, {Side::columns, 0}, workers);
    const Spectrum spectrum =
        leading_spectrum(*data, {count, count, Accuracy::rough, false, true}, workers);
    const Matrix parts = nndsvd_start(spectrum, count, workers).w.to_matrix();
    std::copy(parts.begin(), parts.end(), result.emplace_back(matrix.rows, problem.rank).begin());
  }
  return result;
}

}  // namespace nonneg::tensor
