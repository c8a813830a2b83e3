#include "models/scores.h"

#include <numeric>

#include "core/knob.h"
#include "linalg/products.h"
#include "solver/half_step.h"

namespace nonneg {
namespace {

// The sweeps only find most of the zeros, which spares the exact solve some turns.
constexpr Effort kExact = {8, true};

Effort exact_effort(const Terms& terms) { return terms.any_sign ? Effort{0, true} : kExact; }

class ItemSolver {
 public:
  ItemSolver(const Data& data, Side side, const Factor<double>& other, const Terms& terms,
             const Workers& workers)
      : data_(data),
        side_(side),
        other_(other),
        terms_(terms),
        workers_(workers),
        items_(Factor<double>::zeros(data.size(side), other.rank())) {}

  Factor<double> least_squares() {
    if (data_.summary().complete) {
      const Matrix gram = inner(other_, other_, workers_);
      apply(*shared_gram_step<double>(gram, terms_, exact_effort(terms_), false), {});
    } else {
      apply(*item_gram_step<double>(terms_, exact_effort(terms_), false), {Sums::quadratic, {}});
    }
    return std::move(items_);
  }

  // Reweighting from the least-squares solution, while the smoothing comes down from the size of
  // the data.
  Factor<double> lp(const Loss& loss) {
    const auto step = item_gram_step<double>(terms_, {2, true}, false);
    Loss softer = loss;
    for (softer.smoothing = 1; softer.smoothing > loss.smoothing; softer.smoothing /= 2) {
      apply(*step, {Sums::quadratic, softer});
    }
    settle({Sums::quadratic, loss, true}, [&](const BlockSums<double>& sums, Index lanes, double* h) {
      step->improve(sums, lanes, h);
    });
    return std::move(items_);
  }

  // Some ratio steps from equal scores, then Newton's method.
  Factor<double> beta(const Loss& loss) {
    items_.transform([](double, Index) { return 1; });
    const auto ratio = ratio_step<double>(loss, terms_, false);
    for (int turn = 0; turn < knob("MU0", 6); ++turn) apply(*ratio, {Sums::ratio, loss});
    const auto step = item_gram_step<double>(terms_, {2, true}, false);
    settle({Sums::quadratic, loss, true}, [&](const BlockSums<double>& sums, Index lanes, double* h) {
      damp(sums, h);
      step->improve(sums, lanes, h);
    });
    return std::move(items_);
  }

 private:
  using Propose = std::function<void(const BlockSums<double>&, Index, double*)>;

  void apply(const Step<double>& step, const Request& request) {
    const Visitor<double> improve = [&](const BlockSums<double>& sums) {
      step.improve(sums, items_.lanes(sums.block), items_.block(sums.block));
    };
    data_.sums(side_, other_, Pass<double>{request, &items_, workers_, improve});
  }

  // An item with fewer non-zeros than components has a singular Hessian.
  void damp(const BlockSums<double>& sums, const double* h) const {
    for (Index at = 0; at < items_.block_size(); ++at) {
      double& diagonal = sums.second[pair_index(at / kLanes, at / kLanes) * kLanes + at % kLanes];
      sums.first[at] += 1e-8 * diagonal * h[at];
      diagonal += 1e-8 * diagonal;
    }
  }

  // Takes each item's proposed steps, halving any that raises its objective, until they are tiny.
  void settle(const Request& request, const Propose& propose) {
    constexpr int kMostPasses = 200;
    const Index rank = items_.rank();
    Factor<double> best = items_.copy();
    Vector lowest(items_.size(), std::numeric_limits<double>::infinity());
    std::vector<char> done(items_.size());
    std::vector<char> settled(items_.blocks());

    const Visitor<double> advance = [&](const BlockSums<double>& sums) {
      const Index first = sums.block * kLanes;
      const Index lanes = items_.lanes(sums.block);
      double* const h = items_.block(sums.block);
      double* const kept = best.block(sums.block);
      Vector next(h, h + items_.block_size());
      propose(sums, lanes, next.data());
      for (Index lane = 0; lane < lanes; ++lane) {
        if (done[first + lane] != 0) continue;
        const double value = sums.loss[lane] + terms_value(terms_, h + lane, 1);
        const bool fell = value <= lowest[first + lane] * (1 + 1e-12);
        if (fell) lowest[first + lane] = std::max(value, 0.0);
        double move = 0;
        double size = 0;
        for (Index at = lane; at < rank * kLanes; at += kLanes) {
          if (fell) kept[at] = h[at];
          h[at] = fell ? next[at] : (h[at] + kept[at]) / 2;
          move = std::max(move, std::abs(h[at] - kept[at]));
          size = std::max(size, std::abs(kept[at]));
        }
        if (move > knob("SETTLE", 1e-6) * size) continue;
        for (Index at = lane; at < rank * kLanes; at += kLanes) kept[at] = h[at];
        done[first + lane] = 1;
      }
      settled[sums.block] = std::count(&done[first], &done[first] + lanes, 0) == 0 ? 1 : 0;
    };
    Pass<double> pass = {request, &items_, workers_, advance};
    pass.settled = settled.data();
    for (int turn = 0; turn < kMostPasses && std::count(settled.begin(), settled.end(), 0) > 0; ++turn) {
      data_.sums(side_, other_, pass);
    }
    items_ = std::move(best);
  }

  const Data& data_;
  Side side_;
  const Factor<double>& other_;
  const Terms& terms_;
  Workers workers_;
  Factor<double> items_;
};

}  // namespace

Factor<double> solve_items(const Data& data, Side side, const Factor<double>& other,
                           const Loss& loss, const Terms& terms, const Workers& workers) {
  ItemSolver solver(data, side, other, terms, workers);
  if (loss.is_squares()) return solver.least_squares();
  return loss.family == Loss::Family::lp ? solver.lp(loss) : solver.beta(loss);
}

}  // namespace nonneg
