#include "tensor/lp_norm.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "tensor/root.h"

namespace nonneg::tensor {
namespace {

// What to take off every magnitude so that their positive parts sum to `radius`
// (Held, Wolfe and Crowder, 1974).
double l1_threshold(Vector sizes, double radius) {
  std::sort(sizes.begin(), sizes.end(), std::greater<>());
  double excess = sizes[0] - radius;
  Index kept = 1;
  while (kept < length(sizes) && sizes[kept] * static_cast<double>(kept) > excess) {
    excess += sizes[kept++];
  }
  return excess / static_cast<double>(kept);
}

// The z in [0, size] with z + weight * z^(p - 1) = size. As a function of log z the left side is
// convex for every p, so Newton's method falls to the root from any point above it.
double shrink(double size, double log_weight, double p) {
  if (size == 0) return 0;
  double log_z = std::min(std::log(size), (std::log(size) - log_weight) / (p - 1));
  for (double step = 1; step > 1e-8;) {
    const double z = std::exp(log_z);
    const double pull = std::exp(log_weight + (p - 1) * log_z);
    step = (z + pull - size) / (z + (p - 1) * pull);
    log_z -= step;
  }
  return std::exp(log_z);
}

// For 1 < p < infinity and a radius of 1: finds the multiplier that shrinks them onto the sphere.
Vector shrink_to_unit_sphere(const Vector& sizes, double p) {
  Vector shrunk(sizes.size());
  const auto excess = [&](double log_weight) {
    for (Index i = 0; i < length(sizes); ++i) shrunk[i] = shrink(sizes[i], log_weight, p);
    return lp_norm(shrunk, p) - 1;
  };
  // The multiplier is the dual norm of the move, which lies between these two.
  const double dual_norm = lp_norm(sizes, p / (p - 1));
  const double least = std::log(lp_norm(sizes, p) - 1) - std::log(length(sizes));
  const Probe outside{least, excess(least)};
  const Probe inside{std::log(dual_norm), excess(std::log(dual_norm))};
  excess(outside.value > 0 ? find_root(excess, outside, inside, 1e-13) : least);  // sets `shrunk`
  return shrunk;
}

}  // namespace

double lp_norm(const Vector& x, double p) {
  if (p == 2) return std::sqrt(dot(x, x));
  double largest = 0;
  double sum = 0;
  for (const double value : x) {
    largest = std::max(largest, std::abs(value));
    sum += std::abs(value);
  }
  if (p == 1) return sum;
  if (p == kInfinity || largest == 0) return largest;
  sum = 0;
  for (const double value : x) sum += std::pow(std::abs(value) / largest, p);
  return largest * std::pow(sum, 1 / p);
}

Vector differences(const Vector& x, bool cyclic) {
  Vector result(x.size() - 1);
  for (Index i = 0; i < length(result); ++i) result[i] = x[i + 1] - x[i];
  if (cyclic) result.push_back(x.front() - x.back());
  return result;
}

Vector norm_gradient(const Vector& x, double p) {
  const double norm = lp_norm(x, p);
  // pow() gives the right limits: all ones for p = 1, and ones at the largest for p = infinity.
  Vector gradient(x.size());
  for (Index i = 0; i < length(x); ++i) gradient[i] = std::pow(x[i] / norm, p - 1);
  const double ties = dot(gradient, x) / norm;
  for (double& value : gradient) value /= ties;
  return gradient;
}

void project_to_ball(Vector& x, double p, double radius) {
  const double norm = lp_norm(x, p);
  if (norm <= radius) return;
  if (p == 2 || radius == 0 || norm < radius * (1 + 1e-14)) {
    for (double& value : x) value *= radius / norm;
    return;
  }
  Vector sizes(x.size());
  for (Index i = 0; i < length(x); ++i) sizes[i] = std::abs(x[i]) / radius;
  if (p == 1) {
    const double threshold = l1_threshold(sizes, 1);
    for (double& size : sizes) size = std::max(0.0, size - threshold);
  } else if (p == kInfinity) {
    for (double& size : sizes) size = std::min(size, 1.0);
  } else {
    sizes = shrink_to_unit_sphere(sizes, p);
  }
  for (Index i = 0; i < length(x); ++i) x[i] = std::copysign(sizes[i] * radius, x[i]);
}

}  // namespace nonneg::tensor
