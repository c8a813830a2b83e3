// Algorithm 3 of Chouh's thesis: draw a basis w at random, and for each column of x let a genetic
// search lower |x_j - w h|^2 over the h in a box. The genes are real, the operators are those of
// its section 4.4.1, and the best individual always survives.
#include <numeric>

#include "init/starts.h"
#include "linalg/elementwise.h"

namespace nonneg {
namespace {

// One column's search. The population has an item for each individual, and a component for each
// gene.
class Search {
 public:
  Search(const Genetic& settings, const Factor<double>& gram, Vector products, Random random)
      : settings_(settings),
        gram_(gram),
        products_(std::move(products)),
        random_(random),
        genes_(gram.rank()),
        population_(Factor<double>::zeros(settings.population, genes_)),
        children_(Factor<double>::zeros(settings.population, genes_)),
        slopes_(population_.block_size()),
        errors_(population_.blocks() * kLanes),
        order_(settings.population),
        wheel_(settings.population),
        cuts_(genes_) {
    population_.transform([&](double, Index) { return draw_gene(); });
    std::iota(cuts_.begin(), cuts_.end(), 1);
    cuts_.pop_back();
    evaluate();
  }

  void breed() {
    turn_wheel();
    children_.paste(0, population_, best_, 1);
    for (Index child = 1; child < children_.size(); child += 2) {
      const double* const parents[] = {&population_(select(), 0), &population_(select(), 0)};
      choose_swaps();
      for (int twin = 0; twin < 2 && child + twin < children_.size(); ++twin) {
        double* const genes = &children_(child + twin, 0);
        for (Index r = 0; r < genes_; ++r)
          genes[r * kLanes] = parents[swaps_[r] ^ twin][r * kLanes];
      }
    }
    mutate();
    std::swap(population_, children_);
    evaluate();
  }

  void write_best(Factor<double>& h, Index item) const { h.paste(item, population_, best_, 1); }

 private:
  double draw_gene() {
    return settings_.lowest + (settings_.highest - settings_.lowest) * random_.uniform();
  }

  void evaluate() {
    for (Index b = 0; b < population_.blocks(); ++b) {
      const double* const genes = population_.block(b);
      for (Index r = 0; r < genes_; ++r)
        std::fill_n(&slopes_[r * kLanes], kLanes, -2 * products_[r]);
      kernels<double>().contract(genes, genes_, gram_.block(0), genes_, slopes_.data());
      double errors[kLanes] = {};
      for (Index at = 0; at < length(slopes_); at += kLanes) {
        for (Index lane = 0; lane < kLanes; ++lane)
          errors[lane] += genes[at + lane] * slopes_[at + lane];
      }
      std::copy_n(errors, kLanes, &errors_[b * kLanes]);
    }
    best_ = std::min_element(errors_.data(), errors_.data() + population_.size()) - errors_.data();
  }

  // Under the roulette, fitness is the worst error less one's own. Under ranking, the i-th best of
  // n has the chance (pressure - (i - 1) (2 pressure - 2) / (n - 1)) / n.
  void turn_wheel() {
    const Index size = population_.size();
    if (settings_.by_rank) {
      std::iota(order_.begin(), order_.end(), 0);
      std::sort(order_.begin(), order_.end(), [&](Index a, Index b) {
        return std::pair(errors_[a], a) < std::pair(errors_[b], b);
      });
      const double fall = (2 * settings_.pressure - 2) / static_cast<double>(size - 1);
      for (Index i = 0; i < size; ++i) {
        wheel_[order_[i]] = settings_.pressure - static_cast<double>(i) * fall;
      }
    } else {
      const double worst = *std::max_element(errors_.data(), errors_.data() + size);
      for (Index i = 0; i < size; ++i) wheel_[i] = worst - errors_[i];
    }
    std::partial_sum(wheel_.begin(), wheel_.end(), wheel_.begin());
  }

  // Unlike std::lower_bound, this has no branch that the ball's place could mispredict.
  Index select() {
    const double ball = random_.uniform() * wheel_.back();
    Index first = 0;
    for (Index left = length(wheel_); left > 1; left -= left / 2) {
      first += static_cast<Index>(wheel_[first + left / 2 - 1] < ball) * (left / 2);
    }
    return first;
  }

  // Which genes two children exchange.
  void choose_swaps() {
    swaps_.assign(genes_, 0);
    if (random_.uniform() >= settings_.crossover_rate) return;
    if (settings_.points == 0) {
      for (int& swap : swaps_) swap = static_cast<int>(random_.bits() >> 63);
      return;
    }
    for (Index i = 0; i < std::min(settings_.points, length(cuts_)); ++i) {
      std::swap(cuts_[i], cuts_[i + random_.below(length(cuts_) - i)]);
      swaps_[cuts_[i]] = 1;
    }
    std::partial_sum(swaps_.begin(), swaps_.end(), swaps_.begin(), std::bit_xor<>());
  }

  // Skips from one mutation to the next, which saves a draw for every gene.
  void mutate() {
    if (settings_.mutation_rate == 0) return;
    const double spacing = 1 / std::log1p(-settings_.mutation_rate);
    const Index count = children_.size() * genes_;
    for (Index at = genes_;; ++at) {
      const double skip = spacing * std::log(random_.uniform());
      if (skip >= static_cast<double>(count - at)) return;
      at += static_cast<Index>(skip);
      children_(at / genes_, at % genes_) = draw_gene();
    }
  }

  const Genetic& settings_;
  const Factor<double>& gram_;
  Vector products_;
  Random random_;
  Index genes_;
  Factor<double> population_;
  Factor<double> children_;
  Vector slopes_;  // G h - 2 b, for one block
  Vector errors_;  // less the column's sum of squares
  Index best_ = 0;
  std::vector<Index> order_;  // from the best individual to the worst
  Vector wheel_;              // the individuals' chances, added up
  std::vector<Index> cuts_;
  std::vector<int> swaps_;
};

}  // namespace

Factors genetic_start(const Problem& problem, const Genetic& settings, Index rank, Random random,
                      const Workers& workers) {
  const Summary& x = problem.data->summary();
  Factor<double> w(x.size.rows, rank);
  for (const Index i : canonical_order(x, Side::rows)) {
    for (Index r = 0; r < rank; ++r) {
      w(i, r) = problem.any_sign.rows ? 2 * random.uniform() - 1 : random.uniform();
    }
  }
  make_unit(w);
  const Factor<double> gram(inner(w, w, workers));
  const Factor<double> products = problem.data->product(Side::columns, w, workers);

  // A column with gaps is taken to be like its observed part. The genes' unit is the largest score
  // that one component alone could have, so that the same box suits any data.
  const auto filling = [&](Index j) {
    const double observed = x.margins.columns[j].weight;
    return observed > 0 ? static_cast<double>(x.size.rows) / observed : 0;
  };
  double unit = 0;
  for (Index j = 0; j < x.size.columns; ++j) {
    for (Index r = 0; r < rank; ++r) unit = std::max(unit, filling(j) * std::abs(products(j, r)));
  }
  if (unit == 0) unit = 1;

  const std::vector<Index> order = canonical_order(x);
  Factor<double> h(x.size.columns, rank);
  workers.for_each(h.size(), [&](Index position) {
    const Index j = order[position];
    Vector own(rank);
    for (Index r = 0; r < rank; ++r) own[r] = filling(j) * products(j, r) / unit;
    Search search(settings, gram, std::move(own), random.stream(position));
    for (Index generation = 0; generation < settings.generations; ++generation) {
      if (generation % 16 == 15) workers.watch().poll();
      search.breed();
    }
    search.write_best(h, j);
  });
  return {{}, std::move(h)};
}

}  // namespace nonneg
