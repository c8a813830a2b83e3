// Non-negative least squares by an active-set method (Lawson and Hanson, 1974) that frees and
// drops many components at a time. The items of a block take their turns together, so that one
// vector factorization serves them all.
//
// An item solves on its free components. If some come out negative it drops them all and solves
// again; at a feasible solution it frees every component whose gradient is negative. Should that
// ever fail to lower the objective, the item goes on as Lawson and Hanson do, moving only as far
// as the first bound, which always descends.
#include "solver/active_set.h"

#include <limits>
#include <utility>

namespace nonneg {
namespace {

template <class G>
class Item {
 public:
  // `numbers` and `indices` have room for 3 * rank and rank values.
  template <class T>
  Item(const G* gram, Index pair_step, const Terms& terms, const T* b, const T* h, double* numbers,
       Index* indices)
      : gram_(gram),
        pair_step_(pair_step),
        terms_(&terms),
        b_(numbers),
        best_(numbers + terms.rank()),
        z_(numbers + 2 * terms.rank()),
        free_(indices) {
    for (Index r = terms.first_free; r < terms.rank(); ++r) {
      b_[r] = b[r * kLanes] - terms.absolutes[r];
      for (Index l = 0; l < terms.first_free; ++l) b_[r] -= at(r, l) * h[l * kLanes];
      best_[r] = h[r * kLanes];
      if (terms.any_sign || best_[r] > 0) free_[count_++] = r;
    }
  }

  Index free_count() const { return count_; }
  double best(Index r) const { return best_[r]; }

  // The system on the free components, into one lane of zeroed arrays.
  void write_system(double* gram, double* b) const {
    for (Index i = 0; i < count_; ++i) {
      const G* const row = gram_ + pair_count(free_[i]) * pair_step_;
      for (Index j = 0; j <= i; ++j, gram += kLanes) *gram = row[free_[j] * pair_step_];
      b[i * kLanes] = b_[free_[i]];
    }
  }

  // Takes that system's solution, and says whether the item is done.
  bool advance(const double* solution) {
    bool feasible = true;
    double value = 0;
    std::fill_n(z_, terms_->rank(), 0);
    for (Index i = 0; i < count_; ++i) {
      const double z = z_[free_[i]] = solution[i * kLanes];
      feasible &= z >= 0;
      value -= z * b_[free_[i]];
    }
    if (!feasible && !terms_->any_sign) {
      if (careful_) {
        move_to_first_bound();
      } else {
        keep_free_if([&](Index r) { return z_[r] > 0; });
      }
      return false;
    }
    if (value < value_) {
      value_ = value;
      std::copy_n(z_, terms_->rank(), best_);
    } else if (std::exchange(careful_, true)) {
      return true;  // only rounding is left
    }
    return terms_->any_sign || !free_descending();
  }

 private:
  double at(Index r, Index l) const { return gram_[pair_index(r, l) * pair_step_]; }

  template <class Keep>
  void keep_free_if(const Keep& keep) {
    count_ = std::remove_if(free_, free_ + count_, [&](Index r) { return !keep(r); }) - free_;
  }

  void move_to_first_bound() {
    const auto reach = [&](Index r) { return z_[r] < 0 ? best_[r] / (best_[r] - z_[r]) : 1; };
    double step = 1;
    for (Index i = 0; i < count_; ++i) step = std::min(step, reach(free_[i]));
    for (Index i = 0; i < count_; ++i) {
      const Index r = free_[i];
      const bool blocks = z_[r] < 0 && reach(r) <= step;
      best_[r] = blocks ? 0 : std::max(0.0, best_[r] + step * (z_[r] - best_[r]));
    }
    keep_free_if([&](Index r) { return best_[r] > 0 || z_[r] >= 0; });
  }

  // Frees the positive components of the best point, and those that would descend from it.
  bool free_descending() {
    constexpr double kRounding = 32 * std::numeric_limits<double>::epsilon();
    count_ = 0;
    for (Index r = terms_->first_free; r < terms_->rank(); ++r) {
      if (best_[r] > 0) free_[count_++] = r;
    }
    const Index positive = count_;
    for (Index r = terms_->first_free; r < terms_->rank(); ++r) {
      if (best_[r] > 0 || at(r, r) <= 0) continue;
      double fitted = 0;
      for (Index i = 0; i < positive; ++i) fitted += at(r, free_[i]) * best_[free_[i]];
      if (b_[r] - fitted > kRounding * std::abs(b_[r])) free_[count_++] = r;
    }
    if (count_ > positive) std::sort(free_, free_ + count_);
    return count_ > positive;
  }

  const G* gram_;
  Index pair_step_;
  const Terms* terms_;
  double* b_;
  double* best_;
  double* z_;
  Index* free_;  // in rising order
  Index count_ = 0;
  double value_ = std::numeric_limits<double>::infinity();
  bool careful_ = false;
};

}  // namespace

template <class G, class T>
void solve_exactly(const PackedGrams<G>& grams, const Terms& terms, const T* b, Index lanes, T* h) {
  const Index rank = terms.rank();
  Buffer<double> numbers(3 * rank * lanes);
  Buffer<Index> indices(rank * lanes);
  std::vector<Item<G>> items;
  items.reserve(lanes);
  Item<G>* open[kLanes];
  for (Index lane = 0; lane < lanes; ++lane) {
    open[lane] =
        &items.emplace_back(grams.values + lane * grams.lane_step, grams.pair_step, terms, b + lane,
                            h + lane, &numbers[3 * rank * lane], &indices[rank * lane]);
  }

  Buffer<double> systems((pair_count(rank) + rank) * kLanes);
  // The descent is strict, so the limit only guards against rounding.
  for (Index left = lanes, turn = 0; left > 0 && turn < 30 * (rank + 1); ++turn) {
    Index size = 0;
    for (Index i = 0; i < left; ++i) size = std::max(size, open[i]->free_count());
    double* const right = &systems[pair_count(size) * kLanes];
    std::fill_n(systems.data(), (pair_count(size) + size) * kLanes, 0);
    for (Index i = 0; i < left; ++i) open[i]->write_system(&systems[i], right + i);
    kernels<double>().solve_each(systems.data(), size, left, right);

    const Index solved = std::exchange(left, 0);
    for (Index i = 0; i < solved; ++i) {
      if (!open[i]->advance(right + i)) open[left++] = open[i];
    }
  }

  for (Index r = terms.first_free; r < rank; ++r) {
    for (Index lane = 0; lane < lanes; ++lane) {
      h[r * kLanes + lane] = static_cast<T>(items[lane].best(r));
    }
  }
}

template void solve_exactly(const PackedGrams<double>&, const Terms&, const double*, Index,
                            double*);
template void solve_exactly(const PackedGrams<double>&, const Terms&, const float*, Index, float*);
template void solve_exactly(const PackedGrams<float>&, const Terms&, const float*, Index, float*);

}  // namespace nonneg
