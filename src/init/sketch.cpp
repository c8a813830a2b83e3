#include "init/sketch.h"

#include "data/low_rank.h"
#include "init/complete.h"
#include "models/fit.h"

namespace nonneg {

Sketch::Sketch(const Problem& problem, Spectrum& spectrum) {
  Factor<double> left = spectrum.vectors.rows.release<double>();
  if (problem.any_sign.rows) {
    left = Factor<double>::zeros(spectrum.count(), spectrum.count());
    for (Index r = 0; r < left.rank(); ++r) left(r, r) = 1;
  }
  Factor<double> right = spectrum.vectors.columns.map(
      spectrum.count(), [&](double value, Index r) { return value * spectrum.values[r]; });

  // With the remainder in its objective, the tolerance means what it would on the data.
  const Summary& x = problem.data->summary();
  double squares = 0;
  for (const double value : spectrum.values) squares += value * value;
  squares =
      x.complete ? std::max(x.squares, squares) : squares * (1 + spectrum.error * spectrum.error);
  data_ = make_low_rank({std::move(left), std::move(right)}, squares);
}

bool Sketch::pays(const Problem& problem, Index rank, Index count) {
  const Summary& x = problem.data->summary();
  if (!problem.loss.is_squares() || !x.complete) return true;
  const Index items = x.size.columns + (problem.any_sign.rows ? count : x.size.rows);
  return 2 * static_cast<double>(items * (count + 2 * rank)) < x.work();
}

void Sketch::refine(const Problem& problem, double ridge, Factors& start,
                    const Workers& workers) const {
  Problem small;
  small.data = data_.get();
  small.any_sign = problem.any_sign;
  small.penalty.squares = ridge;
  small.control = {std::max(problem.control.tol / 10, 2e-4), 100, problem.control.max_time};

  if (problem.any_sign.rows) start.w = {};
  fill_in(small, start, workers);
  improve(small, start, workers);
  if (problem.any_sign.rows) start.w = {};
}

}  // namespace nonneg
