#include "models/columns.h"

#include <numeric>

#include "models/measure.h"

namespace nonneg {
namespace {

template <class T>
class LocalColumns final : public Columns<T> {
 public:
  LocalColumns(const Data& data, Factor<T> h, const Penalty& penalty, const Workers& workers)
      : data_(data),
        penalty_(penalty),
        workers_(workers),
        kept_(std::move(h)),
        trial_(kept_.size(), kept_.rank()),
        solved_(kept_.copy(&workers)) {}

  PassResult pass(const Factor<T>& w, const HalfStep& half, const Request& /*next*/) override {
    const std::unique_ptr<Step<T>> step = make_step(half, Access<T>{data_, w, workers_});
    Vector votes(kept_.blocks());
    // The new solution and the extrapolated point are made in each other's place, then swapped.
    const Visitor<T> improve = [&](const BlockSums<T>& sums) {
      const Index b = sums.block;
      std::copy_n(kept_.block(b), kept_.block_size(), trial_.block(b));
      step->improve(sums, kept_.lanes(b), trial_.block(b));
      extrapolate(half, solved_.block(b), trial_.block(b), solved_.block(b));
      votes[b] = std::accumulate(sums.loss, sums.loss + kept_.lanes(b), 0.0);
    };
    data_.sums(Side::columns, w, Pass<T>{half.request, &kept_, workers_, improve});
    std::swap(trial_, solved_);
    return {penalty_.moments(trial_, workers_), std::accumulate(votes.begin(), votes.end(), 0.0)};
  }

  std::unique_ptr<Step<T>> row_step(const HalfStep& half) override {
    return make_step(half, Access<T>{data_, trial_, workers_});
  }

  void row_sums(const Factor<T>& w, const Request& request, const Visitor<T>& visit) override {
    if (!request.simultaneous)
      return data_.sums(Side::rows, trial_, Pass<T>{request, &w, workers_, visit});
    // The expected counts under the kept h, over the trial h's totals.
    const Vector totals = absolute_sums(trial_, workers_);
    const Visitor<T> normalised = [&](const BlockSums<T>& sums) {
      for (Index r = 0; r < w.rank(); ++r) std::fill_n(sums.second + r * kLanes, kLanes, totals[r]);
      visit(sums);
    };
    data_.sums(Side::rows, kept_, Pass<T>{request, &w, workers_, normalised});
  }

  double loss(const Factor<T>& w, const Loss& loss) override {
    return loss_by_cells(data_, loss, w, trial_, workers_);
  }

  void accept() override { std::swap(kept_, trial_); }
  void reject() override { solved_.assign(kept_); }
  Factor<T> release() override { return std::move(kept_); }

 private:
  const Data& data_;
  Penalty penalty_;
  Workers workers_;
  Factor<T> kept_;
  Factor<T> trial_;
  Factor<T> solved_;  // the last solution, before it was extrapolated
};

// Each shard gives its row sums right after its own step, so it is read once an iteration.
template <class T>
class ShardedColumns final : public Columns<T> {
 public:
  ShardedColumns(const Problem& problem, const Factor<T>& h, const Workers& workers)
      : workers_(workers), size_(h.size()) {
    Index first = 0;
    for (const Data* shard : problem.shards) {
      const Index count = shard->size(Side::columns);
      shards_.emplace_back(*shard, h.slice(first, count), problem.penalty, workers);
      first += count;
    }
  }

  PassResult pass(const Factor<T>& w, const HalfStep& half, const Request& next) override {
    first_ = Factor<T>::zeros(w.size(), w.rank());
    second_ = Factor<T>::zeros(w.size(), second_rank(next.sums, w.rank()));
    loss_ = Factor<double>::zeros(w.size(), 1);
    const Visitor<T> collect = [&](const BlockSums<T>& sums) {
      add(sums.first, sums.block, first_);
      add(sums.second, sums.block, second_);
      add(sums.loss, sums.block, loss_);
    };
    PassResult total = {{Matrix(w.rank(), w.rank()), Vector(w.rank())}};
    for (LocalColumns<T>& shard : shards_) {
      const PassResult part = shard.pass(w, half, next);
      shard.row_sums(w, next, collect);
      total.moments += part.moments;
      total.votes += part.votes;
    }
    return total;
  }

  std::unique_ptr<Step<T>> row_step(const HalfStep& half) override { return make_step<T>(half); }

  void row_sums(const Factor<T>& w, const Request& /*request*/, const Visitor<T>& visit) override {
    const auto cost = static_cast<double>(4 * w.rank() * w.block_size());
    for_blocks(workers_, w.blocks(), cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b)
        visit({b, first_.block(b), second_.block(b), loss_.block(b)});
    });
  }

  double loss(const Factor<T>& w, const Loss& loss) override {
    double sum = 0;
    for (LocalColumns<T>& shard : shards_) sum += shard.loss(w, loss);
    return sum;
  }

  void accept() override {
    for (LocalColumns<T>& shard : shards_) shard.accept();
  }
  void reject() override {
    for (LocalColumns<T>& shard : shards_) shard.reject();
  }

  Factor<T> release() override {
    Factor<T> h;
    Index first = 0;
    for (LocalColumns<T>& shard : shards_) {
      const Factor<T> part = shard.release();
      if (first == 0) h = Factor<T>(size_, part.rank());
      h.paste(first, part, 0, part.size());
      first += part.size();
    }
    return h;
  }

 private:
  template <class Value>
  static void add(const Value* part, Index block, Factor<Value>& total) {
    Value* const to = total.block(block);
    std::transform(to, to + total.block_size(), part, to, std::plus<>());
  }

  Workers workers_;
  Index size_;
  std::vector<LocalColumns<T>> shards_;
  Factor<T> first_;
  Factor<T> second_;
  Factor<double> loss_;
};

}  // namespace

template <class T>
std::unique_ptr<Columns<T>> make_columns(const Problem& problem, Factor<T> h,
                                         const Workers& workers) {
  if (!problem.shards.empty()) return std::make_unique<ShardedColumns<T>>(problem, h, workers);
  return std::make_unique<LocalColumns<T>>(*problem.data, std::move(h), problem.penalty, workers);
}

template std::unique_ptr<Columns<float>> make_columns(const Problem&, Factor<float>,
                                                      const Workers&);
template std::unique_ptr<Columns<double>> make_columns(const Problem&, Factor<double>,
                                                       const Workers&);

}  // namespace nonneg
