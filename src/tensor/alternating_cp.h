// Updates one mode at a time, and extrapolates each as soon as it is updated (Ang, Cohen, Gillis
// and Hien, 2021). Rows that are independent take the engine's step; a mode whose rows are tied by
// smoothness goes column by column.
#pragma once

#include "models/loop.h"
#include "solver/step.h"
#include "tensor/cp_problem.h"

namespace nonneg::tensor {

class AlternatingCp final : public Model {
 public:
  AlternatingCp(const CpProblem& problem, const Cp& start, Precision precision,
                const Workers& workers);

  double step(double extrapolation) override;
  void accept() override { std::swap(kept_, trial_); }
  void reject() override;
  double resolution(double objective) const override;

  const Cp& point() const { return kept_.point; }
  double objective() const { return kept_.objective; }

  // Solves exactly for the first mode whose rows are independent, if there is one.
  void settle();

 private:
  struct State {
    Cp point;
    ModeFactors latest;  // each mode's last update, sized and not extrapolated
    Matrix previous;     // the one before, for the mode that is updated last
    double objective;
  };

  bool goes_by_rows(Index mode) const;
  void extrapolate(Index mode, const Matrix& from, double step);

  // These improve a mode's `sized` factor, and return the objective less the data's sum of squares.
  double update_rows(Index mode, const Cp& point, Effort effort, Matrix& sized);
  double update_columns(Index mode, const Cp& point, Matrix& sized);

  Vector solve_column(Index mode, Index r, const Cp& point, const ColumnProblem& column,
                      const Vector& current);

  const CpProblem& problem_;
  Precision precision_;
  Workers workers_;
  ModeSums sums_;
  std::vector<Index> modes_;  // those with something to fit, in the order of a sweep
  Index wholly_fixed_;        // so many components have only a size to fit
  std::vector<std::vector<std::unique_ptr<TvStep>>> tv_steps_;  // by mode and component
  State kept_;
  State trial_;
};

}  // namespace nonneg::tensor
