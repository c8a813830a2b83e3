#include "models/scores.h"

#include <numeric>

#include "linalg/products.h"
#include "models/split.h"
#include "solver/half_step.h"

namespace nonneg {
namespace {

// The sweeps only find most of the zeros, which spares the exact solve some turns.
constexpr Effort kExact = {8, true};

Effort exact_effort(const Terms& terms) { return terms.any_sign ? Effort{0, true} : kExact; }

// One item's trial point and its best point so far. Both moves say whether the item is done.
template <class T>
struct Lane {
  T* trial;
  T* best;
  Index end;

  // Keeps the trial, and heads for `next`. Near 0 a beta-divergence is so steep that Newton's steps
  // only double a score. So they stop short of 0, and a score that still climbs is not done.
  bool advance(const T* next, bool newton, double tiny) const {
    T size = 0;
    for (Index at = 0; at < end; at += kLanes) size = std::max(size, best[at] = trial[at]);
    const T noise = 100 * std::numeric_limits<T>::epsilon() * size;
    T move = 0;
    bool climbs = false;
    for (Index at = 0; at < end; at += kLanes) {
      move = std::max(move, std::abs(next[at] - best[at]));
      climbs |= newton && next[at] > T{1.25} * best[at] + noise;
    }
    const bool done = move <= tiny * size && !climbs;
    const T short_by = newton && !done && size > 0 ? std::min<T>(move / size, 0.25) : 0;
    for (Index at = 0; at < end; at += kLanes) {
      trial[at] = next[at] + short_by * (best[at] - next[at]);
      if (done) best[at] = trial[at];
    }
    return done;
  }

  bool retreat(double tiny) const {
    T size = 0;
    T move = 0;
    for (Index at = 0; at < end; at += kLanes) {
      trial[at] = (trial[at] + best[at]) / 2;
      size = std::max(size, best[at]);
      move = std::max(move, std::abs(trial[at] - best[at]));
    }
    return move <= tiny * size;
  }
};

template <class T>
class ItemSolver {
 public:
  ItemSolver(const Data& data, Side side, const Factor<T>& other, const Terms& terms,
             const Workers& workers)
      : data_(data),
        side_(side),
        other_(other),
        terms_(terms),
        workers_(workers),
        items_(Factor<T>::zeros(data.size(side), other.rank())) {}

  Factor<T> least_squares() {
    if (data_.summary().complete) {
      const Matrix gram = inner(other_, other_, workers_);
      apply(*shared_gram_step<T>(gram, terms_, exact_effort(terms_), false), {});
    } else {
      apply(*item_gram_step<T>(terms_, exact_effort(terms_), false), {Sums::quadratic, {}});
    }
    return std::move(items_);
  }

  // Lp: reweighting while the smoothing comes down from the size of the data.
  // Beta-divergences: some ratio steps from equal scores.
  void approach(const Loss& loss) {
    if (loss.family == Loss::Family::lp) {
      const auto step = item_gram_step<T>(terms_, {2, true}, false);
      Loss softer = loss;
      for (softer.smoothing = 1; softer.smoothing > loss.smoothing; softer.smoothing /= 2) {
        apply(*step, {Sums::quadratic, softer});
      }
    } else {
      items_.transform([](T, Index) { return 1; });
      const auto step = ratio_step<T>(loss, terms_, false);
      for (int turn = 0; turn < 6; ++turn) apply(*step, {Sums::ratio, loss});
    }
  }

  // Minimises each item's quadratic model, which is reweighting under Lp and otherwise Newton's
  // method. A step that raises the objective is halved. An item is done when its step is tiny.
  void settle(const Loss& loss, double tiny) {
    constexpr int kMostPasses = 200;
    const auto step = item_gram_step<T>(terms_, {2, true}, false);
    const Index rank = items_.rank();
    const bool newton = loss.family == Loss::Family::beta;
    Factor<T> best = items_.copy();
    Vector lowest(items_.size(), std::numeric_limits<double>::infinity());
    std::vector<char> done(items_.size());
    std::vector<char> settled(items_.blocks());

    const Visitor<T> advance = [&](const BlockSums<T>& sums) {
      const Index first = sums.block * kLanes;
      const Index lanes = items_.lanes(sums.block);
      T* const h = items_.block(sums.block);
      T* const kept = best.block(sums.block);
      std::vector<T> next(h, h + items_.block_size());
      if (newton) damp(sums, h);
      step->improve(sums, lanes, next.data());
      for (Index lane = 0; lane < lanes; ++lane) {
        if (done[first + lane] != 0) continue;
        const double value = sums.loss[lane] + terms_value(terms_, h + lane, 1);
        const bool fell = value <= lowest[first + lane] * (1 + 1000 * kEpsilon);
        if (fell) lowest[first + lane] = std::max(value, 0.0);
        const Lane<T> item = {h + lane, kept + lane, rank * kLanes};
        const bool ends =
            fell ? item.advance(next.data() + lane, newton, tiny) : item.retreat(tiny);
        done[first + lane] = ends ? 1 : 0;
      }
      settled[sums.block] = std::count(&done[first], &done[first] + lanes, 0) == 0 ? 1 : 0;
    };
    Pass<T> pass = {{Sums::quadratic, loss, true}, &items_, workers_, advance};
    pass.settled = settled.data();
    for (int turn = 0; turn < kMostPasses && std::count(settled.begin(), settled.end(), 0) > 0;
         ++turn) {
      data_.sums(side_, other_, pass);
    }
    items_ = std::move(best);
  }

  Factor<T>& items() { return items_; }

 private:
  static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  static constexpr T kDamping = std::max<T>(1e-8, 100 * kEpsilon);

  void apply(const Step<T>& step, const Request& request) {
    const Visitor<T> improve = [&](const BlockSums<T>& sums) {
      step.improve(sums, items_.lanes(sums.block), items_.block(sums.block));
    };
    data_.sums(side_, other_, Pass<T>{request, &items_, workers_, improve});
  }

  // An item with fewer non-zeros than components has a singular Hessian.
  void damp(const BlockSums<T>& sums, const T* h) const {
    for (Index at = 0; at < items_.block_size(); ++at) {
      T& diagonal = sums.second[pair_index(at / kLanes, at / kLanes) * kLanes + at % kLanes];
      sums.first[at] += kDamping * diagonal * h[at];
      diagonal += kDamping * diagonal;
    }
  }

  const Data& data_;
  Side side_;
  const Factor<T>& other_;
  const Terms& terms_;
  Workers workers_;
  Factor<T> items_;
};

// Single precision does most of the work, if the data is large and of a moderate range.
bool starts_in_single(const Summary& x, const Loss& loss, Index rank) {
  const bool tame =
      loss.family == Loss::Family::lp ? loss.smoothing > 1e-4 : loss.power >= 0 && loss.power <= 3;
  return tame && x.work() * static_cast<double>(rank) > 1e6 && x.least_positive > 1e-9 &&
         std::max(x.highest, -x.lowest) < 1e3;
}

}  // namespace

Factor<double> solve_items(const Data& data, Side side, const Factor<double>& other,
                           const Loss& loss, const Terms& terms, const Workers& workers) {
  const Split* const split = as_split(data);
  if (split != nullptr && side == Side::columns) return split->scores(other, loss, terms);
  ItemSolver<double> solver(data, side, other, terms, workers);
  if (loss.is_squares()) return solver.least_squares();

  // Newton's error is the square of its last step; that of reweighting is like the step.
  const bool newton = loss.family == Loss::Family::beta;
  if (starts_in_single(data.summary(), loss, other.rank())) {
    const Factor<float> single = other.copy<float>();
    ItemSolver<float> rough(data, side, single, terms, workers);
    rough.approach(loss);
    rough.settle(loss, newton ? 3e-3 : 3e-5);
    solver.items() = rough.items().release<double>();
  } else {
    solver.approach(loss);
  }
  solver.settle(loss, 1e-5);
  return std::move(solver.items());
}

}  // namespace nonneg
