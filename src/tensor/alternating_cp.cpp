#include "tensor/alternating_cp.h"

#include <algorithm>
#include <numeric>

#include "tensor/lp_norm.h"
#include "tensor/row_problems.h"

namespace nonneg::tensor {
namespace {

// Sweeps are cheap beside the sums that they work on.
constexpr Index kRowSweeps = 12;
constexpr Index kColumnSweeps = 3;

// The sum of h'Gh - 2b'h over the lanes of a block.
double block_value(const double* grams, Index rank, const double* b, const double* h) {
  const Vector origin(rank * kLanes, 0.0);
  double values[kLanes];
  kernels<double>().change_each(grams, rank, b, origin.data(), h, values);
  return std::accumulate(values, values + kLanes, 0.0);
}

}  // namespace

AlternatingCp::AlternatingCp(const CpProblem& problem, const Cp& start, Precision precision,
                             const Workers& workers)
    : problem_(problem),
      precision_(precision),
      workers_(workers),
      sums_(problem.data.mode_sums(precision, workers)),
      wholly_fixed_(problem.rank),
      tv_steps_(problem.data.order()),
      kept_{start, start.factors, {}, kInfinity} {
  const Index order = problem.data.order();
  for (const ModeRule& rule : problem.rules) wholly_fixed_ = std::min(wholly_fixed_, rule.fixed);
  for (Index turn = 1; turn <= order; ++turn) {
    const Index mode = (problem.data.last_mode() + turn) % order;
    const ModeRule& rule = problem.rules[mode];
    if (rule.fixed < problem.rank || (turn == order && wholly_fixed_ > 0)) modes_.push_back(mode);
    for (Index r = 0; rule.cone && r < problem.rank; ++r) {
      if (problem.admm) {
        tv_steps_[mode].push_back(std::make_unique<AdmmStep>(*rule.cone, *problem.admm));
      } else {
        tv_steps_[mode].push_back(std::make_unique<MultiplierStep>(*rule.cone));
      }
    }
  }
  reject();
}

double AlternatingCp::step(double extrapolation) {
  trial_ = kept_;
  const Index last = modes_.back();
  extrapolate(last, kept_.previous, extrapolation);
  trial_.previous = kept_.latest[last];
  double value = 0;
  for (const Index mode : modes_) {
    Matrix& sized = trial_.latest[mode] = trial_.point.sized(mode);
    value = goes_by_rows(mode) ? update_rows(mode, trial_.point, {kRowSweeps, false}, sized)
                               : update_columns(mode, trial_.point, sized);
    // The last mode waits for the next step, so that `value` belongs to the trial point.
    extrapolate(mode, kept_.latest[mode], mode == last ? 0 : extrapolation);
  }
  trial_.objective =
      precision_ == Precision::residuals
          ? problem_.squared_error(trial_.point, workers_) + problem_.penalty(trial_.point)
          : problem_.data.summary().squares + value;
  return trial_.objective;
}

void AlternatingCp::reject() {
  for (const Index mode : modes_) kept_.latest[mode] = kept_.point.sized(mode);
  kept_.previous = kept_.latest[modes_.back()];
}

// The objective is a difference from the data's sum of squares.
double AlternatingCp::resolution(double /*objective*/) const {
  return (precision_ == Precision::single ? 1e-7 : 1e-14) * problem_.data.summary().squares;
}

void AlternatingCp::settle() {
  for (Index mode = 0; mode < problem_.data.order(); ++mode) {
    if (problem_.rules[mode].fixed == problem_.rank || !goes_by_rows(mode)) continue;
    Matrix sized = kept_.point.sized(mode);
    update_rows(mode, kept_.point, {kRowSweeps, true}, sized);
    kept_.point.set_sized(mode, sized);
    return reject();
  }
}

bool AlternatingCp::goes_by_rows(Index mode) const {
  return !problem_.rules[mode].ties_rows() && (wholly_fixed_ == 0 || mode != modes_.back());
}

void AlternatingCp::extrapolate(Index mode, const Matrix& from, double step) {
  Matrix ahead = trial_.latest[mode];
  if (step > 0) {
    for (Index i = 0; i < ahead.size(); ++i) {
      ahead.data()[i] = std::max(0.0, ahead.data()[i] + step * (ahead.data()[i] - from.data()[i]));
    }
    problem_.make_feasible(mode, ahead);
  }
  trial_.point.set_sized(mode, ahead);
}

double AlternatingCp::update_rows(Index mode, const Cp& point, Effort effort, Matrix& sized) {
  Terms terms(problem_.rank);
  terms.squares = problem_.squares(point, mode);
  terms.first_free = problem_.rules[mode].fixed;
  const auto step = item_gram_step<double>(terms, effort, false);
  Factor<double> rows(sized);
  Vector values(rows.blocks());
  sums_(mode, point.factors, [&](const BlockSums<double>& sums) {
    double* const block = rows.block(sums.block);
    step->improve(sums, rows.lanes(sums.block), block);
    // The step has added the squares to the Gram matrices.
    values[sums.block] = block_value(sums.second, problem_.rank, sums.first, block);
  });
  sized = rows.to_matrix();
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double AlternatingCp::update_columns(Index mode, const Cp& point, Matrix& sized) {
  const Index rank = problem_.rank;
  const RowProblems rows(sums_, mode, point.factors);
  const Vector squares = problem_.squares(point, mode);
  const ModeRule& rule = problem_.rules[mode];
  const Index sweeps = rule.cone && problem_.admm ? 1 : kColumnSweeps;
  for (Index sweep = 0; sweep < sweeps; ++sweep) {
    for (Index r = 0; r < rank; ++r) {
      workers_.watch().poll();
      const ColumnProblem column = rows.column(r, sized, squares[r]);
      set_column(sized, r, solve_column(mode, r, point, column, column_of(sized, r)));
    }
  }

  double value = 0;
  const Factor<double> solved(sized);
  for (Index block = 0; block < solved.blocks(); ++block) {
    value +=
        block_value(rows.grams.block(block), rank, rows.targets.block(block), solved.block(block));
  }
  for (Index r = 0; r < rank; ++r) {
    const Vector column = column_of(sized, r);
    const Vector steps = differences(column, rule.cyclic);
    value += squares[r] * dot(column, column) + rule.strength * dot(steps, steps);
  }
  return value;
}

Vector AlternatingCp::solve_column(Index mode, Index r, const Cp& point,
                                   const ColumnProblem& column, const Vector& current) {
  const ModeRule& rule = problem_.rules[mode];
  if (r < rule.fixed) {
    const Vector direction = column_of(point.factors[mode], r);
    const Vector steps = differences(direction, rule.cyclic);
    return column.best_multiple(direction, rule.strength * dot(steps, steps));
  }
  if (rule.cone) return (*tv_steps_[mode][r])(column, current);
  if (rule.strength == 0) return column.unconstrained();
  return solve_penalised(column, rule.strength, rule.cyclic).value_or(current);
}

}  // namespace nonneg::tensor
