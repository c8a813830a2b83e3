// Non-negative CP of an incomplete tensor. With columns a of unit length, it minimises
//   sum of w (x - sum_r lambda_r a_r1 o ... o a_rN)^2
//     + sum_r lambda_r^2 (ridge + sum_n strength_n ||L a_rn||^2),
// which is quadratic in any one mode once lambda is absorbed into it.
#pragma once

#include <optional>

#include "tensor/tensor_data.h"
#include "tensor/tv_step.h"

namespace nonneg::tensor {

inline Vector column_of(const Matrix& x, Index r) { return {x.column(r), x.column(r) + x.rows()}; }

inline void set_column(Matrix& x, Index r, const Vector& values) {
  std::copy(values.begin(), values.end(), x.column(r));
}

struct Cp {
  ModeFactors factors;  // with columns of unit length, even where lambda is 0
  Vector lambda;

  // A mode's factor times lambda.
  Matrix sized(Index mode) const;

  // The reverse. A column of zeros leaves the old direction, from which it may come back.
  void set_sized(Index mode, const Matrix& sized);
};

struct ModeRule {
  Index fixed = 0;  // so many leading columns keep their direction
  double strength = 0;
  bool cyclic = false;
  std::optional<TvCone> cone;

  bool ties_rows() const { return strength > 0 || cone.has_value(); }
};

struct CpProblem {
  const TensorData& data;
  Index rank;
  double ridge;
  std::vector<ModeRule> rules;
  std::optional<AdmmOptions> admm;  // or else the search of multipliers

  // A sized column x of `mode` pays squares[r] * ||x||^2 for the ridge and the other modes.
  Vector squares(const Cp& point, Index mode) const;

  double penalty(const Cp& point) const;
  double squared_error(const Cp& point, const Workers& workers) const;

  // Lifts the free columns of a mode into its cone.
  void make_feasible(Index mode, Matrix& columns) const;

  // Nothing is observed there, and there is nothing to borrow from.
  bool is_unidentified(Index mode, Index level) const;
};

}  // namespace nonneg::tensor
