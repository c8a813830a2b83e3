#include "exact/updated_qr.h"

#include <utility>

#include "exact/vectors.h"

namespace nonneg::exact {

UpdatedQr::Split UpdatedQr::split(const double* column) const {
  Split result{Vector(size()), Vector(column, column + rows_), norm(column, rows_)};
  // Gram-Schmidt loses orthogonality as it cancels, so it runs again while it shortens the rest.
  for (double before = kInfinity; result.distance < 0.5 * before;) {
    before = result.distance;
    for (Index k = 0; k < size(); ++k) {
      const double part = dot(q_[k].data(), result.rest.data(), rows_);
      add_multiple(result.rest.data(), -part, q_[k].data(), rows_);
      result.along[k] += part;
    }
    if (size() == rows_) std::fill(result.rest.begin(), result.rest.end(), 0);
    result.distance = norm(result.rest);
    if (result.distance == 0) break;
  }
  return result;
}

void UpdatedQr::append(Split column) {
  divide(column.rest.data(), column.distance, rows_);
  column.along.push_back(column.distance);
  q_.push_back(std::move(column.rest));
  r_.push_back(std::move(column.along));
}

// The later columns are left with one entry below the diagonal, which Givens rotations clear.
void UpdatedQr::remove(Index position) {
  r_.erase(r_.begin() + position);
  for (Index k = position; k < length(r_); ++k) {
    const double radius = std::hypot(r_[k][k], r_[k][k + 1]);
    const double cosine = r_[k][k] / radius;
    const double sine = r_[k][k + 1] / radius;
    for (Index j = k; j < length(r_); ++j) rotate(&r_[j][k], &r_[j][k + 1], cosine, sine, 1);
    rotate(q_[k].data(), q_[k + 1].data(), cosine, sine, rows_);
    r_[k].pop_back();
  }
  q_.pop_back();
}

Vector UpdatedQr::coefficients(Vector along) const {
  for (Index k = size() - 1; k >= 0; --k) {
    along[k] /= r_[k][k];
    add_multiple(along.data(), -along[k], r_[k].data(), k);
  }
  return along;
}

Vector UpdatedQr::equiangular() const {
  Vector along(size());
  Vector result(rows_);
  for (Index k = 0; k < size(); ++k) {
    along[k] = (1 - dot(r_[k].data(), along.data(), k)) / r_[k][k];
    add_multiple(result.data(), along[k], q_[k].data(), rows_);
  }
  return result;
}

}  // namespace nonneg::exact
