#include "models/columns.h"

#include <numeric>

#include "models/measure.h"
#include "models/split.h"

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
  Factor<T> kept() override { return kept_.copy(); }
  Factor<T> release() override { return std::move(kept_); }

 private:
  const Data& data_;
  Penalty penalty_;
  Workers workers_;
  Factor<T> kept_;
  Factor<T> trial_;
  Factor<T> solved_;  // the last solution, before it was extrapolated
};

}  // namespace

template <class T>
std::unique_ptr<Columns<T>> make_columns(const Problem& problem, Factor<T> h,
                                         const Workers& workers) {
  if (const Split* split = as_split(*problem.data)) {
    return split->columns(problem.penalty, h, workers);
  }
  return std::make_unique<LocalColumns<T>>(*problem.data, std::move(h), problem.penalty, workers);
}

template std::unique_ptr<Columns<float>> make_columns(const Problem&, Factor<float>,
                                                      const Workers&);
template std::unique_ptr<Columns<double>> make_columns(const Problem&, Factor<double>,
                                                       const Workers&);

}  // namespace nonneg
