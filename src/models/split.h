#pragma once

#include "models/columns.h"

namespace nonneg {

// What data offers if its columns lie on disk or in other processes: the work goes to them.
// Only the main thread may use such data.
class Split {
 public:
  virtual ~Split() = default;

  // As make_columns(). One may be in use at a time.
  virtual std::unique_ptr<Columns<float>> columns(const Penalty& penalty, const Factor<float>& h,
                                                  const Workers& workers) const = 0;
  virtual std::unique_ptr<Columns<double>> columns(const Penalty& penalty, const Factor<double>& h,
                                                   const Workers& workers) const = 0;

  // As solve_items() for the columns, with one read of each.
  virtual Factor<double> scores(const Factor<double>& w, const Loss& loss,
                                const Terms& terms) const = 0;

  // The w of the last iteration that was accepted, or an empty one. It outlives a failure.
  virtual const Factor<double>& latest_basis() const = 0;
};

// Null for data in this process's memory.
inline const Split* as_split(const Data& data) { return dynamic_cast<const Split*>(&data); }

}  // namespace nonneg
