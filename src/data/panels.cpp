#include "data/panels.h"

#include "linalg/products.h"

namespace nonneg {
namespace {

// Takes a group of blocks through the panels a chunk of positions at a time. Each item's Gram
// matrix is a product with the pairs of the other factor's components, which the group shares.
template <class T>
class PanelWalker {
 public:
  PanelWalker(const Panels<T>& panels, const Factor<T>& other, const Pass<T>& pass, Index group)
      : panels_(panels),
        other_(other),
        pass_(pass),
        pair_rank_(pass.request.sums == Sums::quadratic ? pair_count(other.rank()) : 0),
        chunk_(chunk_for(pass.request.sums, other.rank())),
        cells_(chunk_ * kLanes),
        pairs_(chunk_ * pair_rank_) {
    for (Index i = 0; i < group; ++i) spaces_.emplace_back(pass.request.sums, other.rank());
  }

  void visit(Index first_block, Index blocks) {
    sums_.clear();
    for (Index i = 0; i < blocks; ++i) {
      if (!pass_.skips(first_block + i)) sums_.push_back(spaces_[i].cleared(first_block + i));
    }
    const bool asks = pass_.request.sums != Sums::none || pass_.request.with_loss;
    const Index depth = asks && !sums_.empty() ? panels_.depth() : 0;
    for (Index first = 0; first < depth; first += chunk_) {
      const Index count = std::min(chunk_, depth - first);
      for (Index t = 0; t < count && pair_rank_ > 0; t += kLanes) {
        loops_.pairs(other_.block((first + t) / kLanes), other_.rank(), &pairs_[t * pair_rank_]);
      }
      for (const BlockSums<T>& sums : sums_) add_chunk(first, count, sums);
      if (pair_rank_ > 0) pass_.workers.watch().poll();
    }
    for (const BlockSums<T>& sums : sums_) pass_.visit(sums);
  }

 private:
  // What is reused stays in the first cache level, or for the pairs in the second.
  static Index chunk_for(Sums sums, Index rank) {
    constexpr Index kBytes = sizeof(T);
    if (sums == Sums::product) return 1024 / kBytes;
    const Index fitting = (Index{1} << 17) / (kBytes * kLanes * pair_count(rank));
    return kLanes * (sums == Sums::quadratic ? std::clamp<Index>(fitting, 3, 8) : 16 / kBytes);
  }

  void add_chunk(Index first, Index count, const BlockSums<T>& sums) {
    const Request& request = pass_.request;
    const Index rank = other_.rank();
    const T* const z = other_.block(first / kLanes);
    const T* const x = panels_.values(sums.block, first, count, cells_.x());
    if (pass_.is_plain_product()) return loops_.contract(x, count, z, rank, sums.first);

    if (request.needs_fitted()) {
      const Index blocks = ceil_div(count, kLanes);
      std::fill_n(cells_.fitted(), blocks * kLanes * kLanes, T{0});
      loops_.expand(pass_.own->block(sums.block), rank, z, blocks, cells_.fitted());
    }
    cells_.apply(pass_, count * kLanes, x,
                 panels_.weights(sums.block, first, count, cells_.weight()));

    if (request.sums != Sums::none) loops_.contract(cells_.first(), count, z, rank, sums.first);
    if (pair_rank_ > 0) {
      loops_.contract(cells_.second(), count, pairs_.data(), pair_rank_, sums.second);
    } else if (pass_.needs_second()) {
      loops_.contract(cells_.second(), count, z, rank, sums.second);
    }
    if (request.with_loss) add_loss(count, sums.loss);
  }

  void add_loss(Index count, double* loss) {
    T lanes[kLanes] = {};
    const T* cell = cells_.loss();
    for (Index t = 0; t < count; ++t, cell += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) lanes[lane] += cell[lane];
    }
    for (Index lane = 0; lane < kLanes; ++lane) loss[lane] += lanes[lane];
  }

  const Kernels<T>& loops_ = kernels<T>();
  const Panels<T>& panels_;
  const Factor<T>& other_;
  const Pass<T>& pass_;
  Index pair_rank_;
  Index chunk_;
  CellSpace<T> cells_;
  Buffer<T> pairs_;
  std::vector<SumsSpace<T>> spaces_;
  std::vector<BlockSums<T>> sums_;
};

}  // namespace

template <class T>
void panel_sums(const Panels<T>& panels, const Factor<T>& other, const Pass<T>& pass) {
  const Index rank = other.rank();
  const Index blocks = ceil_div(panels.items(), kLanes);
  const Index group = pass.request.sums == Sums::quadratic
                          ? std::clamp<Index>(blocks / (4 * Index{pass.workers.threads()}), 1, 4)
                          : 1;
  const Index per_cell = pass.request.sums == Sums::product
                             ? 4 + rank
                             : 32 + 2 * rank + second_rank(pass.request.sums, rank);
  const Index cost = group * kLanes * (panels.depth() * per_cell + 4 * rank * rank);
  for_blocks(pass.workers, ceil_div(blocks, group), static_cast<double>(cost),
             [&](Index begin, Index end) {
               PanelWalker<T> walker(panels, other, pass, group);
               for (Index first = begin * group; first < end * group; first += group) {
                 walker.visit(first, std::min(group, blocks - first));
               }
             });
}

template void panel_sums(const Panels<float>&, const Factor<float>&, const Pass<float>&);
template void panel_sums(const Panels<double>&, const Factor<double>&, const Pass<double>&);

// A chunk of the panels is a factor whose components are the positions.
Matrix panel_gram(const Panels<double>& panels, const Workers& workers) {
  constexpr Index kChunk = 128;
  constexpr Index kChunksAtOnce = 4;
  constexpr Index kTile = kLanes * kLanes;
  const Index size = panels.items();
  const Index blocks = ceil_div(size, kLanes);
  const Workers team = workers.for_work(static_cast<double>(size * size * kChunk));

  Buffer<double> chunks(kChunksAtOnce * blocks * kChunk * kLanes);
  Buffer<double> tiles(pair_count(blocks) * kTile);
  tiles.fill(0);
  for (Index first = 0; first < panels.depth(); first += kChunksAtOnce * kChunk) {
    const Index count = std::min(kChunksAtOnce * kChunk, panels.depth() - first);
    const auto for_chunks = [&](Index block, const auto& use) {
      for (Index t = 0; t < count; t += kChunk) {
        const Index depth = std::min(kChunk, count - t);
        double* const chunk = &chunks[t * blocks * kLanes];
        use(t, depth, chunk, chunk + block * depth * kLanes);
      }
    };
    team.for_each(blocks, [&](Index block) {
      for_chunks(block, [&](Index t, Index depth, double*, double* own) {
        const double* const values = panels.values(block, first + t, depth, own);
        if (values != own) std::copy_n(values, depth * kLanes, own);
      });
    });
    team.for_each(blocks, [&](Index task) {
      const Index block = blocks - 1 - task;  // the longest first
      for_chunks(block, [&](Index, Index depth, double* chunk, double* own) {
        kernels<double>().expand(own, depth, chunk, block + 1, &tiles[pair_count(block) * kTile]);
      });
    });
  }

  Matrix gram(size, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i < size; ++i) {
      gram(i, j) = tiles[pair_count(i / kLanes) * kTile + j * kLanes + i % kLanes];
    }
  }
  return gram;
}

}  // namespace nonneg
