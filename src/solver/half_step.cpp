#include "solver/half_step.h"

#include <limits>

#include "linalg/inverse.h"

namespace nonneg {
namespace {

bool has_absolutes(const Terms& terms) {
  return std::any_of(terms.absolutes.begin(), terms.absolutes.end(),
                     [](double weight) { return weight > 0; });
}

// More sweeps pay where the sums are dear. Where the other factor's components are nearly
// parallel, sweeps crawl along a narrow valley, and only an exact solve makes progress.
Effort effort_for(const HalfStep& half) {
  const bool shared = half.request.sums == Sums::product;
  const double cost = shared ? half.work / static_cast<double>(half.terms.rank()) : half.work;
  const auto sweeps = std::clamp<Index>(std::lround(1.2 * std::sqrt(cost)), 2, 8);
  if (half.terms.any_sign) {
    return has_absolutes(half.terms) ? Effort{4 * sweeps, false} : Effort{0, true};
  }
  if (half.solver.kind == Solver::Kind::anls) return {0, true};
  return {sweeps, collinearity(half.gram) > (half.signed_basis ? 10 : 300)};
}

}  // namespace

Request request_for(const Solver& solver, const Loss& loss, bool complete, bool with_value) {
  if (solver.kind == Solver::Kind::ogm) return {Sums::none, loss, false};
  if (solver.kind == Solver::Kind::em) return {Sums::ratio, loss, with_value, 0, true};
  if (loss.is_squares() && complete) return {Sums::product, loss, false};
  return {loss.family == Loss::Family::beta ? Sums::ratio : Sums::quadratic, loss, with_value};
}

template <class T>
std::unique_ptr<Step<T>> make_step(const HalfStep& half) {
  if (half.request.sums == Sums::ratio) {
    return ratio_step<T>(half.request.loss, half.terms, half.with_value);
  }
  if (half.solver.kind == Solver::Kind::mu && !half.terms.any_sign)
    return multiplicative_step<T>(half);
  if (half.request.sums == Sums::product) {
    return shared_gram_step<T>(half.gram, half.terms, effort_for(half), half.with_value);
  }
  return item_gram_step<T>(half.terms, effort_for(half), half.with_value);
}

template <class T>
std::unique_ptr<Step<T>> make_step(const HalfStep& half, const Access<T>& access) {
  if constexpr (std::is_same_v<T, double>) {
    if (half.solver.kind == Solver::Kind::ogm) return ogm_step(half, access);
  }
  return make_step<T>(half);
}

template <class T>
void extrapolate(const HalfStep& half, const T* from, const T* to, T* out) {
  const auto step = static_cast<T>(half.extrapolation);
  const Index rank = half.terms.rank();
  if (half.request.sums == Sums::ratio) {
    kernels<T>().extrapolate_positive(from, to, rank, step, out);
  } else {
    const T lowest = half.terms.any_sign ? std::numeric_limits<T>::lowest() : 0;
    kernels<T>().extrapolate(from, to, rank * kLanes, step, lowest, out);
  }
}

template std::unique_ptr<Step<float>> make_step(const HalfStep&);
template std::unique_ptr<Step<double>> make_step(const HalfStep&);
template std::unique_ptr<Step<float>> make_step(const HalfStep&, const Access<float>&);
template std::unique_ptr<Step<double>> make_step(const HalfStep&, const Access<double>&);
template void extrapolate(const HalfStep&, const float*, const float*, float*);
template void extrapolate(const HalfStep&, const double*, const double*, double*);

}  // namespace nonneg
