// Binary NMF (Zhang, Li, Ding and Zhang, 2007): minimise |x - w h|^2 over w and h of 0 and 1.
//
// As in their thresholding method, a non-negative fit is scaled to a largest entry of 1 and cut at
// the best threshold. Then each side in turn gets its best bits given the other, until none
// changes. All the sums are whole numbers, times a power of two, so every comparison is exact.
#include <numeric>

#include "linalg/elementwise.h"
#include "models/constrained.h"

namespace nonneg {
namespace {

// Maximises the gain 2 b'h - h'Gh over one item's bits. G is non-negative, so setting one bit never
// adds to what another would gain: that bounds each branch of the search.
class BitSearch {
 public:
  explicit BitSearch(const Matrix& gram)
      : gram_(gram), rank_(gram.rows()), gains_(rank_, rank_ + 1), path_(rank_) {}

  // The best bits, unless the search is cut short. No single flip improves them.
  double solve(const Vector& b, Vector& bits) {
    for (Index r = 0; r < rank_; ++r) gains_(r, 0) = 2 * b[r] - gram_(r, r);
    best_.assign(rank_, 0);
    best_gain_ = 0;
    branches_ = 0;
    branch(0, 0);
    bits = best_;
    return was_cut_short() ? flip(b, bits) : best_gain_;
  }

  bool was_cut_short() const { return branches_ >= kMostBranches; }

  // Flips single bits while that gains, and returns the gain of the result.
  double flip(const Vector& b, Vector& bits) const {
    for (;;) {
      double total = 0;
      bool flipped = false;
      for (Index r = 0; r < rank_; ++r) {
        const double fitted = std::transform_reduce(bits.begin(), bits.end(), gram_.column(r), 0.0);
        total += bits[r] * (2 * b[r] - fitted);
        if (2 * (1 - 2 * bits[r]) * (b[r] - fitted) <= gram_(r, r)) continue;
        bits[r] = 1 - bits[r];
        flipped = true;
      }
      if (!flipped) return total;
    }
  }

 private:
  static constexpr Index kMostBranches = 2000;

  void branch(Index depth, double gain) {
    if (gain > best_gain_) {
      best_gain_ = gain;
      best_ = path_;
    }
    double* const open = gains_.column(depth);
    for (; branches_ < kMostBranches; ++branches_) {
      double bound = gain;
      for (Index r = 0; r < rank_; ++r) bound += std::max(open[r], 0.0);
      if (bound <= best_gain_) return;
      const Index next = std::max_element(open, open + rank_) - open;
      const double added = std::exchange(open[next], 0);
      for (Index r = 0; r < rank_; ++r) gains_(r, depth + 1) = open[r] - 2 * gram_(r, next);
      path_[next] = 1;
      branch(depth + 1, gain + added);
      path_[next] = 0;
    }
  }

  const Matrix& gram_;
  Index rank_;
  Matrix gains_;  // of each bit that is still open, at each depth
  Vector path_;
  Vector best_;
  double best_gain_ = 0;
  Index branches_ = 0;
};

// Improves one side's bits, and returns each item's gain. On a tie the rows keep theirs, so that
// the iterations end, and the columns take the search's, so that they end on binary_scores().
Vector improve_bits(const Data& data, Side side, const Factor<double>& other, Factor<double>& own,
                    const Workers& workers) {
  const Index rank = own.rank();
  const Matrix gram = inner(other, other, workers);
  const Factor<double> products = data.product(side, other, workers);
  const double unit = data.summary().scale;
  Vector gains(own.size());
  const auto cost = static_cast<double>(50 * rank * own.block_size());
  for_blocks(workers, own.blocks(), cost, [&](Index begin, Index end) {
    BitSearch search(gram);
    Vector b(rank);
    Vector kept(rank);
    Vector found(rank);
    for (Index item = begin * kLanes; item < std::min(end * kLanes, own.size()); ++item) {
      for (Index r = 0; r < rank; ++r) {
        b[r] = products(item, r) / unit;
        kept[r] = own(item, r);
      }
      const double found_gain = search.solve(b, found);
      const bool may_keep = side == Side::rows || search.was_cut_short();
      const double kept_gain = may_keep ? search.flip(b, kept) : found_gain;
      const bool takes = side == Side::rows ? found_gain > kept_gain : found_gain >= kept_gain;
      for (Index r = 0; r < rank; ++r) own(item, r) = takes ? found[r] : kept[r];
      gains[item] = std::max(kept_gain, found_gain) * unit * unit;
    }
  });
  return gains;
}

class Binary {
 public:
  Binary(const Data& data, const Factor<double>& relaxed, double threshold, const Workers& workers)
      : factors{relaxed.copy(), Factor<double>::zeros(data.size(Side::columns), relaxed.rank())},
        data_(&data),
        workers_(workers) {
    Vector tops(relaxed.rank());
    factors.w.transform([&](double value, Index r) {
      tops[r] = std::max(tops[r], value);
      return value;
    });
    factors.w.transform([&](double value, Index r) { return value > threshold * tops[r] ? 1 : 0; });
    improve_scores();
  }

  // Says whether anything changed.
  bool step() {
    const double before = error();
    const bool revived = revive();
    const Vector gains = improve_bits(*data_, Side::rows, factors.h, factors.w, workers_);
    const bool fell = error_after(gains) < before;
    improve_scores();
    return revived || fell;
  }

  double error() const { return error_after(gains_); }

  Factors factors;

 private:
  void improve_scores() {
    gains_ = improve_bits(*data_, Side::columns, factors.w, factors.h, workers_);
  }

  double error_after(const Vector& gains) const {
    return data_->summary().squares - std::reduce(gains.begin(), gains.end());
  }

  // A component that no column uses takes the ones that the worst-fitted column lacks.
  bool revive() {
    const Vector uses = absolute_sums(factors.h, workers_);
    const Index unused = std::find(uses.begin(), uses.end(), 0) - uses.begin();
    if (unused == length(uses)) return false;
    const std::vector<Margin>& columns = data_->summary().margins.columns;
    Index worst = 0;
    for (Index j = 0; j < length(columns); ++j) {
      if (columns[j].squares - gains_[j] > columns[worst].squares - gains_[worst]) worst = j;
    }
    Factor<double> choice = Factor<double>::zeros(length(columns), 1);
    choice(worst, 0) = 1;
    const Factor<double> column = data_->product(Side::rows, choice, workers_);
    const Factor<double> fitted =
        multiply(factors.w, factors.h.slice(worst, 1).to_matrix().transposed(), workers_);
    for (Index i = 0; i < column.size(); ++i) {
      factors.w(i, unused) = column(i, 0) > 0 && fitted(i, 0) == 0 ? 1 : 0;
      if (factors.w(i, unused) > 0) factors.h(worst, unused) = 1;
    }
    return factors.h(worst, unused) > 0;
  }

  const Data* data_;
  Workers workers_;
  Vector gains_;  // of the columns
};

}  // namespace

Factor<double> binary_scores(const Data& data, const Factor<double>& w, const Workers& workers) {
  Factor<double> h = Factor<double>::zeros(data.size(Side::columns), w.rank());
  improve_bits(data, Side::columns, w, h, workers);
  scale_components(h, Vector(h.rank(), data.summary().scale));
  return h;
}

Formed fit_binary(const Problem& problem, const Factor<double>& w, Loop& loop,
                  const Workers& workers) {
  Binary best(*problem.data, w, 0.5, workers);
  for (const double threshold : {0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.05, 0.02}) {
    Binary other(*problem.data, w, threshold, workers);
    if (other.error() < best.error()) best = std::move(other);
  }
  loop.record(best.error(), 0);
  // Only a standstill is convergence here, since it is what rules out a better flip.
  bool converged = false;
  while (!converged && !loop.out_of_budget()) {
    converged = !best.step() && problem.control.tol > 0;
    loop.record(best.error(), 0);
  }
  scale_components(best.factors.h, Vector(w.rank(), problem.data->summary().scale));
  return {std::move(best.factors), {}, {}, converged};
}

}  // namespace nonneg
