// A pass over entries: each block's are taken a run at a time, while their rows are in cache.
#include <numeric>

#include "data/entries.h"
#include "linalg/products.h"

namespace nonneg {
namespace {

template <class T>
class EntryWalker {
 public:
  EntryWalker(const Grouped& entries, const std::vector<Buffer<T>>& rows, Index rank,
              const Pass<T>& pass)
      : entries_(entries),
        rows_(rows),
        pass_(pass),
        rank_(rank),
        stride_(row_stride<T>(rank)),
        run_(pass.is_plain_product() && rows.size() == 1 ? 1024 : 256),
        cells_(run_),
        sums_(pass.request.sums, rank),
        own_(kLanes * stride_),
        first_(kLanes * stride_),
        second_(!pass.needs_second() ? 0 : kLanes * stride_ * (is_quadratic() ? stride_ : 1)),
        products_(rows.size() > 1 ? run_ * stride_ : 0),
        in_order_(rows.size() > 1 ? run_ : 0) {
    cells_.clear();
    std::iota(in_order_.begin(), in_order_.end(), 0);
  }

  void visit(Index block) {
    if (pass_.skips(block)) return;
    const BlockSums<T> sums = sums_.cleared(block);
    first_.fill(0);
    second_.fill(0);
    if (pass_.request.needs_fitted()) loops_.to_rows(pass_.own->block(block), rank_, own_.data());

    const Index end = start_of(block, kLanes);
    for (Index begin = start_of(block, 0); begin < end; begin += run_) {
      const Index count = std::min(run_, end - begin);
      int starts[kLanes + 1];
      for (Index lane = 0; lane <= kLanes; ++lane) {
        starts[lane] = static_cast<int>(std::clamp<Index>(start_of(block, lane) - begin, 0, count));
      }
      add_run(gather(starts, begin, count), begin, count, sums.loss);
    }

    loops_.to_block(first_.data(), rank_, sums.first);
    if (is_quadratic()) {
      pack_grams(sums.second);
    } else if (pass_.needs_second()) {
      loops_.to_block(second_.data(), rank_, sums.second);
    }
    pass_.visit(sums);
  }

 private:
  bool is_quadratic() const { return pass_.request.sums == Sums::quadratic; }

  Index start_of(Index block, Index lane) const {
    return entries_.starts[std::min(block * kLanes + lane, entries_.items)];
  }

  Gather<T> gather(const int* starts, Index begin, Index count) {
    Gather<T> z = {starts, entries_.others[0] + begin, rows_[0].data(), stride_};
    for (Index mode = 1; mode < length(rows_); ++mode) {
      loops_.gather_times(z.rows, z.index, rows_[mode].data(), entries_.others[mode] + begin, count,
                          stride_, products_.data());
      z = {starts, in_order_.data(), products_.data(), stride_};
    }
    return z;
  }

  void add_run(const Gather<T>& z, Index begin, Index count, double* loss) {
    const Request& request = pass_.request;
    const T* const x = entries_.x.read(begin, count, cells_.x());
    if (pass_.is_plain_product()) return loops_.gather_sum(z, x, first_.data());

    if (request.needs_fitted()) loops_.gather_dot(z, own_.data(), cells_.fitted());
    const Values& weight = entries_.weight;
    cells_.apply(pass_, count, x,
                 weight.empty() ? nullptr : weight.read(begin, count, cells_.weight()));

    if (request.sums != Sums::none) loops_.gather_sum(z, cells_.first(), first_.data());
    if (is_quadratic()) {
      loops_.gather_gram(z, cells_.second(), rank_, second_.data());
    } else if (pass_.needs_second()) {
      loops_.gather_sum(z, cells_.second(), second_.data());
    }
    if (request.with_loss) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        loss[lane] +=
            std::reduce(cells_.loss() + z.starts[lane], cells_.loss() + z.starts[lane + 1], T{0});
      }
    }
  }

  void pack_grams(T* packed) const {
    for (Index r = 0; r < rank_; ++r) {
      for (Index l = 0; l <= r; ++l, packed += kLanes) {
        const T* const entry = second_.data() + r * stride_ + l;
        for (Index lane = 0; lane < kLanes; ++lane) packed[lane] = entry[lane * stride_ * stride_];
      }
    }
  }

  const Kernels<T>& loops_ = kernels<T>();
  const Grouped& entries_;
  const std::vector<Buffer<T>>& rows_;
  const Pass<T>& pass_;
  Index rank_;
  Index stride_;
  Index run_;
  CellSpace<T> cells_;
  SumsSpace<T> sums_;
  Buffer<T> own_;
  Buffer<T> first_;
  Buffer<T> second_;
  Buffer<T> products_;
  std::vector<int> in_order_;
};

}  // namespace

template <class T>
void entry_sums(const Grouped& entries, const std::vector<const Factor<T>*>& others,
                const Pass<T>& pass) {
  std::vector<Buffer<T>> rows;
  rows.reserve(others.size());
  for (const Factor<T>* other : others) rows.push_back(to_rows(*other, pass.workers));

  const Index rank = others[0]->rank();
  const Index blocks = ceil_div(entries.items, kLanes);
  const Index per_entry = 4 * (8 + rank + second_rank(pass.request.sums, rank));
  const Index cost = (entries.count() / blocks) * per_entry + 4 * kLanes * rank * rank;
  for_blocks(pass.workers, blocks, static_cast<double>(cost), [&](Index begin, Index end) {
    EntryWalker<T> walker(entries, rows, rank, pass);
    for (Index block = begin; block < end; ++block) walker.visit(block);
  });
}

template void entry_sums(const Grouped&, const std::vector<const Factor<float>*>&,
                         const Pass<float>&);
template void entry_sums(const Grouped&, const std::vector<const Factor<double>*>&,
                         const Pass<double>&);

}  // namespace nonneg
