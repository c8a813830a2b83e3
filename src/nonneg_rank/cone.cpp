// Lawson and Hanson's non-negative least squares. It works on a QR decomposition: through a Gram
// matrix, as in the fitting functions, a point 1e-8 outside the cone would pass for one inside.

#include "nonneg_rank/cone.h"

#include <utility>

#include "exact/updated_qr.h"
#include "exact/vectors.h"

namespace nonneg::exact {

ConeProjection project_on_cone(const Matrix& generators, const Vector& target, Budget& budget) {
  ConeProjection result{Vector(generators.cols()), target};
  Vector& coefficients = result.coefficients;
  UpdatedQr qr(generators.rows());
  std::vector<Index> active;
  const Index step_cost = generators.size() + 8 * generators.rows() + 200;
  for (double before = kInfinity; budget.spend(step_cost + 8 * qr.size() * generators.rows());) {
    const double distance = norm(result.residual);
    if (distance >= before || distance <= 16 * kEpsilon) break;
    before = distance;
    const Vector gains = project_columns(generators, result.residual);
    const Index entering = std::max_element(gains.begin(), gains.end()) - gains.begin();
    if (gains.empty() || gains[entering] <= 1e-12 * distance) break;
    qr.append(qr.split(generators.column(entering)));
    active.push_back(entering);

    // Move towards the least-squares fit, and release each coefficient that reaches zero first.
    while (true) {
      UpdatedQr::Split split = qr.split(target.data());
      const Vector fit = qr.coefficients(std::move(split.along));
      result.residual = std::move(split.rest);
      double step = 1;
      Index leaving = -1;
      for (Index k = 0; k < length(active); ++k) {
        const double now = coefficients[active[k]];
        if (fit[k] >= 0 || now / (now - fit[k]) > step) continue;
        step = now / (now - fit[k]);
        leaving = k;
      }
      for (Index k = 0; k < length(active); ++k) {
        double& coefficient = coefficients[active[k]];
        coefficient = k == leaving ? 0 : std::max(0.0, coefficient + step * (fit[k] - coefficient));
      }
      if (leaving < 0) break;
      qr.remove(leaving);
      active.erase(active.begin() + leaving);
    }
  }
  return result;
}

}  // namespace nonneg::exact
