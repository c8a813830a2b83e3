// Uniform entries, scaled so that the fitted values are the size of the data.
#include "init/starts.h"

namespace nonneg {

Factors random_start(const Problem& problem, Index rank, Random random) {
  const Summary& x = problem.data->summary();
  const double mean = x.sum > 0 && x.lowest == 0 ? x.sum / x.observed : x.root_mean_square();
  const double top = 2 * std::sqrt(mean / static_cast<double>(rank));

  Factors start = {{}, Factor<double>(x.size.columns, rank)};
  for (const Index j : canonical_order(x)) {
    for (Index r = 0; r < rank; ++r) start.h(j, r) = top * random.uniform();
  }
  if (problem.any_sign.rows) return start;
  start.w = Factor<double>::zeros(x.size.rows, rank);
  start.w.transform([&](double, Index) { return top * random.uniform(); });
  return start;
}

}  // namespace nonneg
