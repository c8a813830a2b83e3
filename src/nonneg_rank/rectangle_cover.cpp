// Two positive entries conflict if a zero lies at another corner of the rectangle they span. A set
// of entries fits in one rectangle if no two conflict, so a cover is a colouring of the graph of
// conflicts, and what any part of that graph needs is a lower bound.

#include "nonneg_rank/rectangle_cover.h"

#include <iterator>
#include <set>

#include "exact/vectors.h"

namespace nonneg::exact {
namespace {

constexpr Index kMostEntries = 1024;

// An entry this small may be rounding error. It may be covered but need not be, which is safe.
constexpr double kDoubtful = 1e-8;
enum Sign : char { kZero, kEither, kPositive };

using Line = std::vector<Sign>;
using Pattern = std::vector<Line>;
using Graph = std::vector<std::vector<Index>>;  // each vertex's neighbours, in order

Pattern without_repeats(const Pattern& lines) {
  const std::set<Line> distinct(lines.begin(), lines.end());
  return {distinct.begin(), distinct.end()};
}

Pattern transpose(const Pattern& lines) {
  Pattern result(lines.front().size(), Line(lines.size()));
  for (Index i = 0; i < length(lines); ++i) {
    for (Index j = 0; j < length(result); ++j) result[j][i] = lines[i][j];
  }
  return result;
}

Pattern find_pattern(const Matrix& x) {
  Pattern columns(x.cols(), Line(x.rows()));
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      columns[j][i] = x(i, j) == 0 ? kZero : x(i, j) < kDoubtful ? kEither : kPositive;
    }
  }
  return without_repeats(transpose(without_repeats(columns)));
}

// Whether a is positive somewhere that b is zero.
bool reaches_beyond(const Line& a, const Line& b) {
  for (Index i = 0; i < length(a); ++i) {
    if (a[i] == kPositive && b[i] == kZero) return true;
  }
  return false;
}

// Lines that reach beyond each other meet sets of rectangles of which none holds another. By
// Sperner's theorem, k rectangles have at most choose(k, k / 2) such sets.
Index bound_by_antichain(const Pattern& lines, Budget budget) {
  std::vector<const Line*> antichain;
  for (const Line& line : lines) {
    if (!budget.spend(length(antichain) * length(line))) break;
    const auto apart = [&](const Line* other) {
      return reaches_beyond(line, *other) && reaches_beyond(*other, line);
    };
    if (std::all_of(antichain.begin(), antichain.end(), apart)) antichain.push_back(&line);
  }
  Index k = 1;
  for (Index sets = 1; sets < length(antichain); ++k) sets = sets * (k + 1) / (k / 2 + 1);
  return k;
}

Vector count_zeros(const Pattern& lines) {
  Vector counts;
  for (const Line& line : lines) {
    counts.push_back(static_cast<double>(std::count(line.begin(), line.end(), kZero)));
  }
  return counts;
}

// Among the positive entries with the most zeros in their row and column.
Graph find_conflicts(const Pattern& rows, const Pattern& columns) {
  const Vector row_zeros = count_zeros(rows);
  const Vector column_zeros = count_zeros(columns);
  const Index width = length(columns);
  Vector promise(rows.size() * columns.size());
  for (Index at = 0; at < length(promise); ++at) {
    if (rows[at / width][at % width] != kPositive) continue;
    promise[at] = (1 + row_zeros[at / width]) * (1 + column_zeros[at % width]);
  }
  std::vector<Index> entries = positions_of_largest(promise, kMostEntries);
  while (promise[entries.back()] == 0) entries.pop_back();

  Graph graph(entries.size());
  for (Index a = 0; a < length(entries); ++a) {
    for (Index b = 0; b < length(entries); ++b) {
      const bool conflict = rows[entries[a] / width][entries[b] % width] == kZero ||
                            rows[entries[b] / width][entries[a] % width] == kZero;
      if (conflict) graph[a].push_back(b);
    }
  }
  return graph;
}

// A large set of entries that all conflict (a fooling set), grown greedily from each in turn.
std::vector<Index> find_clique(const Graph& graph, Budget budget) {
  std::vector<Index> best;
  for (Index first = 0; first < length(graph) && !budget.exhausted(); ++first) {
    std::vector<Index> clique{first};
    for (std::vector<Index> open = graph[first]; !open.empty();) {
      const std::vector<Index>& neighbours = graph[open.front()];
      clique.push_back(open.front());
      std::vector<Index> common;
      std::set_intersection(open.begin(), open.end(), neighbours.begin(), neighbours.end(),
                            std::back_inserter(common));
      open.swap(common);
      budget.spend(4 * length(neighbours));
    }
    if (clique.size() > best.size()) best = clique;
  }
  return best;
}

// Backtracking that colours the most constrained vertex next (Brelaz, 1979).
class Colouring {
 public:
  Colouring(const Graph& graph, Index colours, Budget& budget)
      : graph_(graph),
        colours_(colours),
        budget_(budget),
        blockers_(graph.size() * colours),
        saturation_(graph.size()),
        painted_(graph.size()) {}

  // True only if the search ran to its end. The clique must have no more vertices than colours.
  bool is_impossible(const std::vector<Index>& clique) {
    for (Index k = 0; k < length(clique); ++k) paint(clique[k], k, 1);
    return !extend(length(clique));
  }

 private:
  // `change` is 1 to paint the vertex, and -1 to undo that.
  void paint(Index vertex, Index colour, int change) {
    painted_[vertex] += change;
    for (const Index neighbour : graph_[vertex]) {
      int& blockers = blockers_[neighbour * colours_ + colour];
      saturation_[neighbour] += (blockers + change > 0) - (blockers > 0);
      blockers += change;
    }
  }

  // Whether the colouring may be completed; running out of budget counts as "may".
  bool extend(Index used) {
    Index vertex = -1;
    for (Index v = 0; v < length(graph_); ++v) {
      if (painted_[v] == 0 && (vertex < 0 || saturation_[v] > saturation_[vertex])) vertex = v;
    }
    if (vertex < 0 || !budget_.spend(8 * length(graph_) + 100)) return true;
    // Unused colours are all alike, so only the first is tried.
    for (Index colour = 0; colour < std::min(used + 1, colours_); ++colour) {
      if (blockers_[vertex * colours_ + colour] > 0) continue;
      paint(vertex, colour, 1);
      if (extend(std::max(used, colour + 1))) return true;
      paint(vertex, colour, -1);
    }
    return false;
  }

  const Graph& graph_;
  Index colours_;
  Budget& budget_;
  std::vector<int> blockers_;    // by vertex and colour: the neighbours that have it
  std::vector<int> saturation_;  // by vertex: the colours that its neighbours have
  std::vector<int> painted_;
};

}  // namespace

Index bound_rectangle_cover(const Matrix& x, Index known, Index limit, Budget budget) {
  const Pattern rows = find_pattern(x);
  const Pattern columns = transpose(rows);
  if (std::min(length(rows), length(columns)) <= known) return known;
  const Graph graph = find_conflicts(rows, columns);
  const std::vector<Index> clique = find_clique(graph, budget);
  Index bound = std::max({known, length(clique), bound_by_antichain(rows, budget),
                          bound_by_antichain(columns, budget)});
  while (bound < limit && Colouring(graph, bound, budget).is_impossible(clique)) ++bound;
  return bound;
}

}  // namespace nonneg::exact
