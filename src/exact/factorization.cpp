#include "exact/factorization.h"

#include "exact/vectors.h"
#include "linalg/products.h"

namespace nonneg::exact {

void for_columns(const Workers& workers, const Matrix& x,
                 const std::function<void(Index, Index)>& task) {
  const Index range = kLanes * ceil_div(4096, x.rows());
  workers.for_work(static_cast<double>(x.size())).for_ranges(x.cols(), range, task);
}

Vector column_errors(const Matrix& x, const Factorization& factors, const Workers& workers) {
  const Factor<double> w(factors.w);
  Vector errors(x.cols());
  for_columns(workers, x, [&](Index begin, Index end) {
    Matrix scores(factors.size(), end - begin);
    std::copy(factors.h.column(begin), factors.h.column(end), scores.begin());
    Matrix difference = multiply(w, scores, workers.alone()).to_matrix();
    add_multiple(difference.data(), -1, x.column(begin), difference.size());
    for (Index j = begin; j < end; ++j) errors[j] = norm(difference.column(j - begin), x.rows());
  });
  return errors;
}

void move_scale_to_h(Factorization& factors) {
  Vector lengths(factors.size());
  for (Index k = 0; k < factors.size(); ++k) {
    lengths[k] = normalise(factors.w.column(k), factors.w.rows());
  }
  for (Index j = 0; j < factors.h.cols(); ++j) {
    for (Index k = 0; k < factors.size(); ++k) factors.h(k, j) *= lengths[k];
  }
}

}  // namespace nonneg::exact
