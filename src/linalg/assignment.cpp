#include "linalg/assignment.h"

#include <limits>

namespace nonneg {

// The Hungarian method by shortest augmenting paths (Jonker and Volgenant, 1987).
std::vector<Index> best_assignment(const Matrix& gain) {
  constexpr Index kNone = -1;
  constexpr double kFar = std::numeric_limits<double>::infinity();
  const Index root = gain.cols();  // a spare column, where each new row's path begins
  Vector row_price(gain.rows(), 0.0);
  Vector column_price(root + 1, 0.0);
  std::vector<Index> owner(root + 1, kNone);
  std::vector<Index> previous(root + 1, kNone);

  for (Index row = 0; row < gain.rows(); ++row) {
    Vector distance(root + 1, kFar);
    std::vector<bool> reached(root + 1, false);
    Index column = root;
    owner[root] = row;
    while (owner[column] != kNone) {
      reached[column] = true;
      const Index from = owner[column];
      Index nearest = kNone;
      for (Index j = 0; j < root; ++j) {
        if (reached[j]) continue;
        const double through = -gain(from, j) - row_price[from] - column_price[j];
        if (through < distance[j]) {
          distance[j] = through;
          previous[j] = column;
        }
        if (nearest == kNone || distance[j] < distance[nearest]) nearest = j;
      }
      const double step = distance[nearest];
      for (Index j = 0; j <= root; ++j) {
        if (reached[j]) {
          row_price[owner[j]] += step;
          column_price[j] -= step;
        } else {
          distance[j] -= step;
        }
      }
      column = nearest;
    }
    for (; column != root; column = previous[column]) owner[column] = owner[previous[column]];
  }

  std::vector<Index> columns(gain.rows());
  for (Index j = 0; j < root; ++j) {
    if (owner[j] != kNone) columns[owner[j]] = j;
  }
  return columns;
}

}  // namespace nonneg
