// The items of a group all lack the same cells, so they share one Gram matrix, and one sum of the
// other factor. Least squares and KL then visit only the non-zeros, as on complete data.
#include "data/held_out.h"

#include "linalg/products.h"

namespace nonneg {
namespace {

template <class T>
class HeldOutPanels final : public Panels<T> {
 public:
  HeldOutPanels(const Panels<double>& zeroed, const Holdout& holdout, Side side)
      : zeroed_(zeroed), own_(holdout.groups[side]), other_(holdout.groups[opposite(side)]) {}

  Index items() const override { return zeroed_.items(); }
  Index depth() const override { return zeroed_.depth(); }

  const T* values(Index block, Index first, Index count, T* buffer) const override {
    Buffer<double> space(count * kLanes);
    const double* const cells = zeroed_.values(block, first, count, space.data());
    int groups[kLanes];
    std::fill_n(groups, kLanes, -1);
    std::copy_n(&own_[block * kLanes], std::min(kLanes, items() - block * kLanes), groups);
    for (Index t = 0; t < count; ++t) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        const Index at = t * kLanes + lane;
        buffer[at] = static_cast<T>(groups[lane] == other_[first + t] ? NAN : cells[at]);
      }
    }
    return buffer;
  }

  const T* weights(Index /*block*/, Index /*first*/, Index /*count*/,
                   T* /*buffer*/) const override {
    return nullptr;
  }

 private:
  const Panels<double>& zeroed_;
  const std::vector<int>& own_;
  const std::vector<int>& other_;
};

using Members = std::vector<std::vector<Index>>;

Members members_of(const Holdout& holdout, Side side) {
  Members members(holdout.count);
  for (Index i = 0; i < length(holdout.groups[side]); ++i) {
    members.at(holdout.groups[side][i]).push_back(i);
  }
  return members;
}

Summary without_held(Summary summary, const Holdout& holdout) {
  summary.complete = false;
  for (const Side side : {Side::rows, Side::columns}) {
    const Members others = members_of(holdout, opposite(side));
    for (Index i = 0; i < summary.size[side]; ++i) {
      const auto held = static_cast<double>(others.at(holdout.groups[side].at(i)).size());
      summary.margins[side][i].weight -= held;
      if (side == Side::columns) summary.observed -= held;
    }
  }
  summary.weight = summary.observed;
  return summary;
}

class HeldOutData final : public DataOfKind<HeldOutData> {
 public:
  HeldOutData(std::unique_ptr<Data> zeroed, Holdout holdout)
      : DataOfKind(without_held(zeroed->summary(), holdout)),
        zeroed_(std::move(zeroed)),
        holdout_(std::move(holdout)),
        members_{members_of(holdout_, Side::rows), members_of(holdout_, Side::columns)} {}

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    const Request& request = pass.request;
    if (request.sums == Sums::product) return zeroed_->sums(side, other, pass);
    if (zeroed_->summary().complete) {
      if (request.loss.is_squares()) return square_sums(side, other, pass);
      if (request.loss.is_kl()) return kl_sums(side, other, pass);
    }
    panel_sums(HeldOutPanels<T>(*zeroed_->panels(side, pass.workers), holdout_, side), other, pass);
  }

 private:
  // For each group, the `width` numbers that sum(part) gives, added over the other groups.
  template <class T, class Sum>
  Factor<T> kept_sums(Side side, const Factor<T>& factor, Index width, const Workers& workers,
                      const Sum& sum) const {
    std::vector<Vector> parts(holdout_.count, Vector(width));
    const auto cost = static_cast<double>(factor.size() * (32 * factor.rank() + width));
    workers.for_work(cost).for_each(holdout_.count, [&](Index group) {
      const std::vector<Index>& items = members_[side][group];
      Factor<T> part(length(items), factor.rank());
      for (Index i = 0; i < length(items); ++i) part.paste(i, factor, items[i], 1);
      if (!items.empty()) parts[group] = sum(part);
    });
    Factor<T> kept(holdout_.count, width);
    for (Index k = 0; k < width; ++k) {
      double total = 0;
      for (const Vector& part : parts) total += part[k];
      for (Index group = 0; group < holdout_.count; ++group) {
        kept(group, k) = static_cast<T>(total - parts[group][k]);
      }
    }
    return kept;
  }

  // A block in which each item has its group's numbers.
  template <class T>
  std::vector<T> spread(const Factor<T>& by_group, Side side, Index block) const {
    std::vector<T> member(holdout_.count * kLanes);
    for (Index lane = 0; lane < lanes(side, block); ++lane) {
      member[holdout_.groups[side][block * kLanes + lane] * kLanes + lane] = 1;
    }
    std::vector<T> result(by_group.block_size());
    kernels<T>().contract(member.data(), holdout_.count, by_group.block(0), by_group.rank(),
                          result.data());
    return result;
  }

  Index lanes(Side side, Index block) const {
    return std::min(kLanes, size(side) - block * kLanes);
  }

  template <class T>
  void square_sums(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    const Index rank = other.rank();
    const auto packed_gram = [&](const Factor<T>& part) {
      const Matrix gram = inner(part, part, pass.workers.alone());
      Vector packed;
      for (Index r = 0; r < rank; ++r) {
        for (Index l = 0; l <= r; ++l) packed.push_back(gram(r, l));
      }
      return packed;
    };
    const Factor<T> grams =
        kept_sums(opposite(side), other, pair_count(rank), pass.workers, packed_gram);
    const std::vector<T> zeros(rank * kLanes);
    const Visitor<T> add_gram = [&](const BlockSums<T>& sums) {
      std::vector<T> own_grams = spread(grams, side, sums.block);
      if (pass.request.with_loss) {
        T fall[kLanes];
        kernels<T>().change_each(own_grams.data(), rank, sums.first, zeros.data(),
                                 pass.own->block(sums.block), fall);
        for (Index lane = 0; lane < lanes(side, sums.block); ++lane) {
          sums.loss[lane] =
              summary().margins[side][sums.block * kLanes + lane].squares + fall[lane];
        }
      }
      pass.visit({sums.block, sums.first, own_grams.data(), sums.loss});
    };
    Pass<T> product = {Request{}, nullptr, pass.workers, add_gram};
    product.settled = pass.settled;
    zeroed_->sums(side, other, product);
  }

  // A zero adds only its fitted value to KL, so that is taken back for the cells held out.
  template <class T>
  void kl_sums(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    const Vector totals = absolute_sums(other, pass.workers);
    const Factor<T> kept_totals =
        kept_sums(opposite(side), other, other.rank(), pass.workers,
                  [&](const Factor<T>& part) { return absolute_sums(part, pass.workers.alone()); });
    const Visitor<T> take_back = [&](const BlockSums<T>& sums) {
      const std::vector<T> kept = spread(kept_totals, side, sums.block);
      const T* const own = pass.own->block(sums.block);
      for (Index at = 0; at < length(kept); ++at) {
        const double held = totals[at / kLanes] - kept[at];
        sums.loss[at % kLanes] -= held * own[at];
        if (pass.request.sums == Sums::ratio) {
          sums.second[at] = kept[at];
        } else {
          sums.first[at] += static_cast<T>(held / 2);
        }
      }
      pass.visit(sums);
    };
    Pass<T> whole = {pass.request, pass.own, pass.workers, take_back};
    whole.settled = pass.settled;
    zeroed_->sums(side, other, whole);
  }

  std::unique_ptr<Data> zeroed_;
  Holdout holdout_;
  BySide<Members> members_;
};

}  // namespace

std::unique_ptr<Data> make_held_out(std::unique_ptr<Data> zeroed, Holdout holdout) {
  return std::make_unique<HeldOutData>(std::move(zeroed), std::move(holdout));
}

}  // namespace nonneg
