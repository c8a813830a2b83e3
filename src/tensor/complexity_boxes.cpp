// For p <= q one gap in each mode decides the cost, so the maximal complexity is the least, over
// unobserved boxes, of max_n cost(side n) / rho_n. A bisection over the possible costs finds it.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "tensor/complexity.h"
#include "tensor/gap_cost.h"
#include "tensor/lp_norm.h"

namespace nonneg::tensor {
namespace {

// The first of begin, ..., end - 1 that passes a test which later ones pass too; `end` if none.
template <class Test>
Index first_passing(Index begin, Index end, const Test& passes) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (passes(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return end;
}

class BoxSearch {
 public:
  BoxSearch(const Mask& mask, const Vector& rho, GapCost cost, Watch& watch)
      : mask_(mask), rho_(rho), cost_(std::move(cost)), watch_(watch), modes_(mask.dim.size()) {
    Index slab = 1;
    for (Index mode = 0; mode < order(); slab *= mask.dim[mode++]) {
      modes_[mode].last_seen.resize(slab);
      modes_[mode].in_window.resize(slab);
    }
  }

  Complexity run() {
    if (!has_unobserved(mask_.observed)) return {kInfinity, true, {}};
    passes(0);
    for (Index mode = 0; mode < order(); ++mode) {
      for (const bool at_end : {true, false}) {
        first_passing(1, mask_.dim[mode] - (at_end ? 0 : 1),
                      [&](Index size) { return !passes(side_cost(mode, size, at_end)); });
      }
    }
    grow_box();
    Complexity result{least_passed_, true, {}};
    for (Index mode = 0; mode < order(); ++mode) {
      auto& side = result.box.emplace_back(last_[mode] - first_[mode] + 1);
      std::iota(side.begin(), side.end(), first_[mode]);
    }
    return result;
  }

 private:
  using Cells = std::vector<std::uint8_t>;

  struct Mode {
    Index end_size = 0;  // the shortest sides that are cheap enough
    Index interior_size = 0;
    std::vector<int> last_seen;  // for each cell of the lower modes, its last observed index
    Cells in_window;             // and whether that lies in the current window
  };

  Index order() const { return length(mask_.dim); }

  static bool has_unobserved(const Cells& cells) {
    return std::memchr(cells.data(), 0, cells.size()) != nullptr;
  }

  double side_cost(Index mode, Index size, bool at_end) { return cost_(size, at_end) / rho_[mode]; }

  // Is there an unobserved box whose sides all cost `limit` at most?
  bool passes(double limit) {
    if (limit >= least_passed_) return true;
    if (limit <= most_failed_) return false;
    for (Index mode = 0; mode < order(); ++mode) {
      const auto shortest = [&](bool at_end) {
        return first_passing(1, mask_.dim[mode],
                             [&](Index size) { return side_cost(mode, size, at_end) <= limit; });
      };
      modes_[mode].end_size = shortest(true);  // the whole axis is free
      modes_[mode].interior_size = shortest(false);
    }
    const bool found = find_box(mask_.observed, order() - 1);
    (found ? least_passed_ : most_failed_) = limit;
    return found;
  }

  // Slides each window along `mode`, and searches the lower modes in the union of its slabs.
  bool find_box(const Cells& cells, Index mode) {
    if (!has_unobserved(cells)) return false;
    if (mode < 0) return true;
    Mode& state = modes_[mode];
    const Index size = mask_.dim[mode];
    const Index slab = length(state.last_seen);
    if (slab > 1) watch_.poll();
    int* const last_seen = state.last_seen.data();
    std::fill_n(last_seen, slab, -1);
    const auto try_window = [&](Index first, Index last) {
      std::uint8_t* const in_window = state.in_window.data();
      for (Index i = 0; i < slab; ++i) in_window[i] = last_seen[i] >= first ? 1 : 0;
      if ((slab == 1 && in_window[0] != 0) || !find_box(state.in_window, mode - 1)) return false;
      first_[mode] = first;
      last_[mode] = last;
      return true;
    };
    for (int last = 0; last < size; ++last) {
      const std::uint8_t* const seen = cells.data() + last * slab;
      for (Index i = 0; i < slab; ++i) last_seen[i] = std::max(last_seen[i], last | (seen[i] - 1));
      if (last + 1 == state.end_size && try_window(0, last)) return true;
      const Index first = last + 1 - (last + 1 == size ? state.end_size : state.interior_size);
      if (first > 0 && try_window(first, last)) return true;
    }
    return false;
  }

  bool face_is_unobserved(Index mode, Index at) const {
    if (at < 0 || at >= mask_.dim[mode]) return false;
    std::vector<Index> first = first_;
    std::vector<Index> last = last_;
    first[mode] = last[mode] = at;
    std::vector<Index> cell = first;
    do {
      if (is_observed(mask_, cell)) return false;
    } while (next_cell(cell, first, last));
    return true;
  }

  // The search stops at the shortest sides that do; users know the hole by its full extent.
  void grow_box() {
    for (Index mode = 0; mode < order(); ++mode) {
      while (face_is_unobserved(mode, first_[mode] - 1)) --first_[mode];
      while (face_is_unobserved(mode, last_[mode] + 1)) ++last_[mode];
    }
  }

  const Mask& mask_;
  const Vector& rho_;
  GapCost cost_;
  Watch& watch_;
  std::vector<Mode> modes_;
  std::vector<Index> first_ = std::vector<Index>(modes_.size());
  std::vector<Index> last_ = first_;
  double least_passed_ = kInfinity;
  double most_failed_ = -1;
};

}  // namespace

Complexity complexity_by_boxes(const Mask& mask, const Vector& rho, double p, double q,
                               Watch& watch) {
  if (p <= q) return BoxSearch(mask, rho, GapCost(p, q, watch), watch).run();
  // Using several gaps at once now pays, so boxes overstate the value. But norms of orders p and q
  // differ by a bounded factor, so the values for (p, p) and (q, q) each give a lower bound.
  const auto bound = [&](double order, Index fewer_entries) {
    Vector widened = rho;
    for (Index mode = 0; mode < length(rho); ++mode) {
      const Index entries = std::max<Index>(mask.dim[mode] - fewer_entries, 1);
      widened[mode] *= std::pow(static_cast<double>(entries), 1 / q - 1 / p);
    }
    return BoxSearch(mask, widened, GapCost(order, order, watch), watch).run();
  };
  Complexity best = std::max(bound(p, 0), bound(q, 1),
                             [](const auto& a, const auto& b) { return a.value < b.value; });
  best.exact = best.value == 0 || best.value == kInfinity;
  return best;
}

}  // namespace nonneg::tensor
