#include "data/data.h"

#include "linalg/products.h"

namespace nonneg {
namespace {

// Adds the terms of KL in the fitted values alone, given the sums of the other factor.
template <class T>
void add_kl_linear(const Vector& totals, const Pass<T>& pass, const BlockSums<T>& sums) {
  for (Index r = 0; r < length(totals); ++r) {
    const auto total = static_cast<T>(totals[r]);
    const T* const own = pass.own->block(sums.block) + r * kLanes;
    for (Index lane = 0; lane < kLanes; ++lane) sums.loss[lane] += totals[r] * own[lane];
    if (pass.request.sums == Sums::ratio) {
      std::fill_n(sums.second + r * kLanes, kLanes, total);
    } else {
      for (Index lane = 0; lane < kLanes; ++lane) sums.first[r * kLanes + lane] -= total / 2;
    }
  }
}

}  // namespace

template <class T>
void Data::sums(Side side, const Factor<T>& other, const Pass<T>& pass) const {
  const bool kl_linear = !summary_.complete || !pass.request.loss.is_kl();
  const Vector totals = kl_linear ? Vector() : absolute_sums(other, pass.workers);
  const Visitor<T> finish = [&](const BlockSums<T>& sums) {
    add_kl_linear(totals, pass, sums);
    pass.visit(sums);
  };
  walk(side, other,
       Pass<T>{pass.request, pass.own, pass.workers, kl_linear ? pass.visit : finish, kl_linear,
               summary_.complete, pass.settled});
}

template <class T>
Factor<T> Data::product(Side side, const Factor<T>& other, const Workers& workers) const {
  Factor<T> result(size(side), other.rank());
  const Visitor<T> keep = [&](const BlockSums<T>& sums) {
    std::copy_n(sums.first, result.block_size(), result.block(sums.block));
  };
  sums(side, other, Pass<T>{Request{}, nullptr, workers, keep});
  return result;
}

std::unique_ptr<Panels<double>> Data::panels(Side /*side*/, const Workers& /*workers*/) const {
  return nullptr;
}

template void Data::sums(Side, const Factor<float>&, const Pass<float>&) const;
template void Data::sums(Side, const Factor<double>&, const Pass<double>&) const;
template Factor<float> Data::product(Side, const Factor<float>&, const Workers&) const;
template Factor<double> Data::product(Side, const Factor<double>&, const Workers&) const;

}  // namespace nonneg
