#include "models/measure.h"

#include <numeric>

#include "linalg/products.h"

namespace nonneg {

template <class T>
double loss_by_cells(const Data& data, const Loss& loss, const Factor<T>& w, const Factor<T>& h,
                     const Workers& workers) {
  Vector values(h.blocks());
  const Visitor<T> keep = [&](const BlockSums<T>& sums) {
    values[sums.block] = std::accumulate(sums.loss, sums.loss + h.lanes(sums.block), 0.0);
  };
  data.sums(Side::columns, w, Pass<T>{{Sums::none, loss, true}, &h, workers, keep});
  return std::max(0.0, std::accumulate(values.begin(), values.end(), 0.0));
}

template double loss_by_cells(const Data&, const Loss&, const Factor<float>&, const Factor<float>&,
                              const Workers&);
template double loss_by_cells(const Data&, const Loss&, const Factor<double>&,
                              const Factor<double>&, const Workers&);

bool cells_are_affordable(const Summary& x) { return x.cells() <= 1e8 + 20 * x.work(); }

// |x - w h|^2 = |x|^2 - 2 <w'x, h> + <w'w, h h'>, unless too many of its digits cancel.
double exact_loss(const Data& data, const Loss& loss, const Factor<double>& w,
                  const Factor<double>& h, const Workers& workers) {
  const Summary& x = data.summary();
  if (loss.is_squares() && x.complete) {
    const Matrix gram = inner(w, w, workers);
    Vector values(h.blocks());
    const Visitor<double> keep = [&](const BlockSums<double>& sums) {
      values[sums.block] =
          kernels<double>().value(gram.data(), h.rank(), sums.first, h.block(sums.block));
    };
    data.sums(Side::columns, w, Pass<double>{Request{}, nullptr, workers, keep});
    const double value = x.squares + std::accumulate(values.begin(), values.end(), 0.0);
    if (value > 1e-4 * x.squares || !cells_are_affordable(x)) return std::max(value, 0.0);
  }
  return loss_by_cells(data, loss, w, h, workers);
}

}  // namespace nonneg
