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
      : zeroed_(zeroed), holdout_(holdout), side_(side) {}

  Index items() const override { return zeroed_.items(); }
  Index depth() const override { return zeroed_.depth(); }

  const T* values(Index block, Index first, Index count, T* buffer) const override {
    Buffer<double> space(count * kLanes);
    const double* const cells = zeroed_.values(block, first, count, space.data());
    std::fill_n(buffer, count * kLanes, T{0});
    const int* const own = &holdout_.groups[side_][block * kLanes];
    const Index lanes = std::min(kLanes, items() - block * kLanes);
    for (Index t = 0; t < count; ++t) {
      const int* const held = holdout_.pairs_of(holdout_.groups[opposite(side_)][first + t]);
      for (Index lane = 0; lane < lanes; ++lane) {
        const Index at = t * kLanes + lane;
        buffer[at] = static_cast<T>(held[own[lane]] != 0 ? NAN : cells[at]);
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
  const Holdout& holdout_;
  Side side_;
};

using Members = std::vector<std::vector<Index>>;

Members members_of(const Holdout& holdout, Side side) {
  Members members(holdout.count);
  for (Index i = 0; i < length(holdout.groups[side]); ++i) {
    members[holdout.groups[side][i]].push_back(i);
  }
  return members;
}

Summary without_held(Summary summary, const Holdout& holdout) {
  summary.complete = false;
  for (const Side side : {Side::rows, Side::columns}) {
    Vector lost(holdout.count);
    for (const int other : holdout.groups[opposite(side)]) {
      for (Index group = 0; group < holdout.count; ++group) {
        lost[group] += holdout.pairs_of(other)[group];
      }
    }
    for (Index i = 0; i < summary.size[side]; ++i) {
      summary.margins[side][i].weight -= lost[holdout.groups[side][i]];
      if (side == Side::columns) summary.observed -= lost[holdout.groups[side][i]];
    }
  }
  summary.weight = summary.observed;
  return summary;
}

// The arrays of a matrix that is 0 at the cells held out.
struct Copy {
  Buffer<int> starts;
  Buffer<int> index;
  Buffer<double> x;
};

class HeldOutData final : public DataOfKind<HeldOutData> {
 public:
  // `zeroed` reads `copy`.
  HeldOutData(Copy copy, std::unique_ptr<Data> zeroed, Holdout holdout)
      : DataOfKind(without_held(zeroed->summary(), holdout)),
        copy_(std::move(copy)),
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
  // For each group, a row of the `width` numbers that sum(part) gives, added over the parts of
  // `factor` that the group keeps.
  template <class T, class Sum>
  std::vector<T> kept_sums(Side side, const Factor<T>& factor, Index width, const Workers& workers,
                           const Sum& sum) const {
    std::vector<Vector> parts(holdout_.count, Vector(width));
    const auto cost = static_cast<double>(factor.size() * (32 * factor.rank() + width));
    workers.for_work(cost).for_each(holdout_.count, [&](Index group) {
      const std::vector<Index>& items = members_[side][group];
      Factor<T> part(length(items), factor.rank());
      for (Index i = 0; i < length(items); ++i) part.paste(i, factor, items[i], 1);
      if (!items.empty()) parts[group] = sum(part);
    });
    const auto add = [](Vector& to, const Vector& part) {
      std::transform(to.begin(), to.end(), part.begin(), to.begin(), std::plus<>());
    };
    Vector total(width);
    for (const Vector& part : parts) add(total, part);
    std::vector<T> kept(holdout_.count * row_stride<T>(width));
    for (Index group = 0; group < holdout_.count; ++group) {
      Vector lost(width);
      for (Index other = 0; other < holdout_.count; ++other) {
        if (holdout_.pairs_of(group)[other] != 0) add(lost, parts[other]);
      }
      std::transform(total.begin(), total.end(), lost.begin(), &kept[group * row_stride<T>(width)],
                     std::minus<>());
    }
    return kept;
  }

  // A block in which each item has its group's row.
  template <class T>
  Buffer<T> spread(const std::vector<T>& by_group, Index width, Side side, Index block) const {
    const Index stride = row_stride<T>(width);
    Buffer<T> rows(kLanes * stride);
    for (Index lane = 0; lane < lanes(side, block); ++lane) {
      const int group = holdout_.groups[side][block * kLanes + lane];
      std::copy_n(&by_group[group * stride], stride, &rows[lane * stride]);
    }
    std::fill(rows.data() + lanes(side, block) * stride, rows.data() + rows.size(), T{0});
    Buffer<T> result(kLanes * width);
    kernels<T>().to_block(rows.data(), width, result.data());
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
    const std::vector<T> grams =
        kept_sums(opposite(side), other, pair_count(rank), pass.workers, packed_gram);
    const std::vector<T> zeros(rank * kLanes);
    const Visitor<T> add_gram = [&](const BlockSums<T>& sums) {
      Buffer<T> own_grams = spread(grams, pair_count(rank), side, sums.block);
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
    const std::vector<T> kept_totals =
        kept_sums(opposite(side), other, other.rank(), pass.workers,
                  [&](const Factor<T>& part) { return absolute_sums(part, pass.workers.alone()); });
    const Visitor<T> take_back = [&](const BlockSums<T>& sums) {
      const Buffer<T> kept = spread(kept_totals, other.rank(), side, sums.block);
      const T* const own = pass.own->block(sums.block);
      for (Index at = 0; at < kept.size(); ++at) {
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

  Copy copy_;
  std::unique_ptr<Data> zeroed_;
  Holdout holdout_;
  BySide<Members> members_;
};

}  // namespace

std::unique_ptr<Data> make_held_out(const DenseMatrix& x, Reading reading, Holdout holdout,
                                    const Workers& workers) {
  const std::vector<int>& rows = holdout.groups[opposite(reading.stored)];
  Copy copy = {{}, {}, Buffer<double>(x.rows * x.columns)};
  for (Index j = 0, e = 0; j < x.columns; ++j) {
    const int* const held = holdout.pairs_of(holdout.groups[reading.stored][j]);
    for (Index i = 0; i < x.rows; ++i, ++e) copy.x[e] = held[rows[i]] != 0 ? 0 : x.x[e];
  }
  auto zeroed = make_data(DenseMatrix{x.rows, x.columns, copy.x.data(), nullptr}, reading, workers);
  return std::make_unique<HeldOutData>(std::move(copy), std::move(zeroed), std::move(holdout));
}

std::unique_ptr<Data> make_held_out(const SparseMatrix& x, Reading reading, Holdout holdout,
                                    const Workers& workers) {
  const std::vector<int>& rows = holdout.groups[opposite(reading.stored)];
  const Index count = x.starts[x.columns];
  Copy copy = {Buffer<int>(x.columns + 1), Buffer<int>(count), Buffer<double>(count)};
  int kept = copy.starts[0] = 0;
  for (Index j = 0; j < x.columns; ++j) {
    const int* const held = holdout.pairs_of(holdout.groups[reading.stored][j]);
    for (Index e = x.starts[j]; e < x.starts[j + 1]; ++e) {
      copy.index[kept] = x.index[e];
      copy.x[kept] = x.x[e];
      kept += 1 - held[rows[x.index[e]]];
    }
    copy.starts[j + 1] = kept;
  }
  auto zeroed = make_data(
      SparseMatrix{x.rows, x.columns, copy.starts.data(), copy.index.data(), copy.x.data()},
      reading, workers);
  return std::make_unique<HeldOutData>(std::move(copy), std::move(zeroed), std::move(holdout));
}

}  // namespace nonneg
