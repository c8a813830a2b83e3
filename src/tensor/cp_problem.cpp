#include "tensor/cp_problem.h"

#include <numeric>

#include "tensor/lp_norm.h"

namespace nonneg::tensor {

Matrix Cp::sized(Index mode) const {
  Matrix result = factors[mode];
  for (Index r = 0; r < result.cols(); ++r) {
    for (Index i = 0; i < result.rows(); ++i) result(i, r) *= lambda[r];
  }
  return result;
}

void Cp::set_sized(Index mode, const Matrix& sized) {
  // The data is near 1, and below this a column's squares would lose digits.
  constexpr double kNegligible = 1e-140;
  for (Index r = 0; r < sized.cols(); ++r) {
    const double* const column = sized.column(r);
    const double norm =
        std::sqrt(std::transform_reduce(column, column + sized.rows(), column, 0.0));
    lambda[r] = norm < kNegligible ? 0 : norm;
    if (lambda[r] == 0) continue;
    const double inverse = 1 / norm;
    for (Index i = 0; i < sized.rows(); ++i) factors[mode](i, r) = column[i] * inverse;
  }
}

Vector CpProblem::squares(const Cp& point, Index mode) const {
  Vector result(rank, ridge);
  for (Index other = 0; other < data.order(); ++other) {
    if (other == mode || rules[other].strength == 0) continue;
    for (Index r = 0; r < rank; ++r) {
      const Vector steps = differences(column_of(point.factors[other], r), rules[other].cyclic);
      result[r] += rules[other].strength * dot(steps, steps);
    }
  }
  return result;
}

double CpProblem::penalty(const Cp& point) const {
  constexpr Index kNoMode = -1;
  Vector rates = squares(point, kNoMode);
  for (Index r = 0; r < rank; ++r) rates[r] *= point.lambda[r];
  return dot(rates, point.lambda);
}

double CpProblem::squared_error(const Cp& point, const Workers& workers) const {
  ModeFactors factors = point.factors;
  factors[0] = point.sized(0);
  return data.squared_error(factors, workers);
}

void CpProblem::make_feasible(Index mode, Matrix& columns) const {
  const ModeRule& rule = rules[mode];
  if (!rule.cone) return;
  for (Index r = rule.fixed; r < rank; ++r) {
    set_column(columns, r, rule.cone->lift(column_of(columns, r)));
  }
}

bool CpProblem::is_unidentified(Index mode, Index level) const {
  return !data.seen()[mode][level] && !rules[mode].ties_rows() && rules[mode].fixed < rank;
}

}  // namespace nonneg::tensor
