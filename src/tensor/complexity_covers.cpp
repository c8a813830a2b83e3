// Section 3.1 of Durand, Roueff, Jicquel and Paul (2022). A cover is a set of indices in each mode
// such that every observed cell has a coordinate in one of them. The minimal covers are built cell
// by cell, and the cheapest so far is a lower bound that only rises.
//
// Their proposition 3.1 also keeps covers that are not minimal; the rule here is Berge's. They
// leave the order of the cells open: taking next one that the cheapest cover misses ends soonest.
#include <algorithm>

#include "tensor/complexity.h"
#include "tensor/gap_cost.h"
#include "tensor/lp_norm.h"

namespace nonneg::tensor {
namespace {

using Cell = std::vector<Index>;

struct Cover {
  std::vector<Index> members;  // sorted, with the indices of all modes numbered in one sequence
  double cost;

  bool holds(Index member) const {
    return std::binary_search(members.begin(), members.end(), member);
  }
};

class CoverSearch {
 public:
  CoverSearch(const Mask& mask, const Vector& rho, GapCost cost, Watch& watch)
      : mask_(mask), rho_(rho), cost_(std::move(cost)), watch_(watch), start_{0} {
    for (Index mode = 0; mode < length(rho); ++mode) {
      start_.push_back(start_.back() + mask.dim[mode]);
      if (rho[mode] < kInfinity) constrained_.push_back(mode);
    }
  }

  // The value for the cells from `first` to `last`: one slice of the unconstrained modes.
  Complexity run(const Cell& first, const Cell& last, double& budget) {
    std::vector<Cover> covers{{{}, 0}};
    while (!covers.empty()) {
      const Cover& cheapest =
          *std::min_element(covers.begin(), covers.end(),
                            [](const auto& a, const auto& b) { return a.cost < b.cost; });
      const Cell missed = central_missed_cell(cheapest, first, last);
      if (missed.empty()) return {cheapest.cost, true, complement(cheapest, first, last)};
      const double bound = cheapest.cost;
      if (!add_cell(covers, missed, budget)) return {bound, false, {}};
    }
    return {kInfinity, true, {}};
  }

 private:
  bool covers_cell(const Cover& cover, const Cell& cell) const {
    return std::any_of(constrained_.begin(), constrained_.end(),
                       [&](Index mode) { return cover.holds(start_[mode] + cell[mode]); });
  }

  std::vector<std::vector<Index>> complement(const Cover& cover, const Cell& first,
                                             const Cell& last) const {
    std::vector<std::vector<Index>> sides(first.size());
    for (Index mode = 0; mode < length(first); ++mode) {
      for (Index i = first[mode]; i <= last[mode]; ++i) {
        if (!cover.holds(start_[mode] + i)) sides[mode].push_back(i);
      }
    }
    return sides;
  }

  // Of the observed cells that `cover` misses, the one farthest from its members, as that splits
  // its longest gaps. Empty if there is none.
  Cell central_missed_cell(const Cover& cover, const Cell& first, const Cell& last) const {
    watch_.poll();
    Vector room(start_.back(), 1.0);
    for (const Index mode : constrained_) {
      const auto size = static_cast<double>(mask_.dim[mode]);
      double distance = size;
      for (Index i = start_[mode]; i < start_[mode + 1]; ++i) {
        room[i] = distance = cover.holds(i) ? 0 : distance + 1;
      }
      distance = size;
      for (Index i = start_[mode + 1] - 1; i >= start_[mode]; --i) {
        room[i] = distance = std::min(room[i], distance + 1);
      }
    }
    const double widest = *std::max_element(room.begin(), room.begin() + start_[1]);
    Cell best;
    double most_room = 0;
    Cell cell = first;
    do {  // a fibre of the first mode
      double across = 1;
      for (Index mode = 1; mode < length(cell); ++mode) across *= room[start_[mode] + cell[mode]];
      for (; cell[0] <= last[0] && across * widest > most_room; ++cell[0]) {
        if (across * room[cell[0]] <= most_room || !is_observed(mask_, cell)) continue;
        most_room = across * room[cell[0]];
        best = cell;
      }
      cell[0] = last[0];
    } while (next_cell(cell, first, last));
    return best;
  }

  // max_n m(J_n) / rho_n; infinite if a whole mode is taken.
  double cost_of(const std::vector<Index>& members) {
    double cost = 0;
    for (const Index mode : constrained_) {
      const auto begin = std::lower_bound(members.begin(), members.end(), start_[mode]);
      const auto end = std::lower_bound(begin, members.end(), start_[mode + 1]);
      if (begin == end) continue;
      double least = kInfinity;
      const auto add_gap = [&](Index size, bool at_end) {
        if (size > 0) least = cost_.combine(least, cost_(size, at_end));
      };
      add_gap(*begin - start_[mode], true);
      for (auto next = begin + 1; next != end; ++next) add_gap(*next - *(next - 1) - 1, false);
      add_gap(start_[mode + 1] - *(end - 1) - 1, true);
      cost = std::max(cost, least / rho_[mode]);
    }
    return cost;
  }

  // False if the budget ran out, which leaves `covers` unusable.
  bool add_cell(std::vector<Cover>& covers, const Cell& cell, double& budget) {
    const auto first_missing = std::stable_partition(
        covers.begin(), covers.end(), [&](const Cover& cover) { return covers_cell(cover, cell); });
    std::vector<Cover> extended;
    for (const Index mode : constrained_) {
      const Index member = start_[mode] + cell[mode];
      std::vector<const Cover*> rivals;
      for (auto kept = covers.begin(); kept != first_missing; ++kept) {
        if (kept->holds(member)) rivals.push_back(&*kept);
      }
      for (auto cover = first_missing; cover != covers.end(); ++cover) {
        watch_.poll();
        std::vector<Index> members = cover->members;
        members.insert(std::lower_bound(members.begin(), members.end(), member), member);
        budget -= static_cast<double>(members.size() + rivals.size());
        if (budget < 0) return false;
        const bool minimal = std::none_of(rivals.begin(), rivals.end(), [&](const Cover* rival) {
          return std::includes(members.begin(), members.end(), rival->members.begin(),
                               rival->members.end());
        });
        const double cost = minimal ? cost_of(members) : kInfinity;
        if (cost < kInfinity) extended.push_back({std::move(members), cost});
      }
    }
    budget -= static_cast<double>(covers.size());
    covers.erase(first_missing, covers.end());
    std::move(extended.begin(), extended.end(), std::back_inserter(covers));
    return true;
  }

  const Mask& mask_;
  const Vector& rho_;
  GapCost cost_;
  Watch& watch_;
  std::vector<Index> start_;  // of each mode, in the numbering of members
  std::vector<Index> constrained_;
};

}  // namespace

// The value is the least over the slices of the unconstrained modes, which share the budget.
Complexity complexity_by_covers(const Mask& mask, const Vector& rho, double p, double q,
                                double budget, Watch& watch) {
  CoverSearch search(mask, rho, GapCost(p, q, watch), watch);
  const Cell origin(rho.size(), 0);
  Cell last_slice = origin;
  double slices_left = 1;
  for (Index mode = 0; mode < length(rho); ++mode) {
    if (rho[mode] == kInfinity) last_slice[mode] = mask.dim[mode] - 1;
    slices_left *= static_cast<double>(last_slice[mode] + 1);
  }
  Complexity least{kInfinity, true, {}};
  Cell first = origin;
  do {
    Cell last = first;
    for (Index mode = 0; mode < length(rho); ++mode) {
      if (rho[mode] < kInfinity) last[mode] = mask.dim[mode] - 1;
    }
    double share = budget / slices_left--;
    budget -= share;
    Complexity found = search.run(first, last, share);
    budget += std::max(share, 0.0);
    if (found.value < least.value || (found.value == least.value && found.exact)) {
      least = std::move(found);
    }
  } while (next_cell(first, origin, last_slice));
  return least;
}

}  // namespace nonneg::tensor
