#pragma once

#include "tensor/cp_problem.h"

namespace nonneg::tensor {

// The least-squares problems of all the rows of one mode, for methods that need them at once.
struct RowProblems {
  RowProblems(const ModeSums& sums, Index mode, const ModeFactors& factors)
      : targets(factors[mode].rows(), factors[mode].cols()),
        grams(targets.size(), pair_count(targets.rank())) {
    sums(mode, factors, [this](const BlockSums<double>& found) {
      std::copy_n(found.first, targets.block_size(), targets.block(found.block));
      std::copy_n(found.second, grams.block_size(), grams.block(found.block));
    });
  }

  // The problem of column r, with the others at their values in `sized`.
  ColumnProblem column(Index r, const Matrix& sized, double squares) const {
    ColumnProblem result{Vector(sized.rows()), Vector(sized.rows())};
    for (Index i = 0; i < sized.rows(); ++i) {
      result.curvature[i] = grams(i, pair_index(r, r)) + squares;
      result.target[i] = targets(i, r);
      for (Index l = 0; l < sized.cols(); ++l) {
        if (l != r) result.target[i] -= grams(i, pair_index(r, l)) * sized(i, l);
      }
    }
    return result;
  }

  Factor<double> targets;
  Factor<double> grams;
};

}  // namespace nonneg::tensor
