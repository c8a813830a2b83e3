// A sparse matrix: the caller's columns, read in place, and a transposed copy no larger than they.
// A loss to which zeros add nothing walks the entries; any other sees dense panels, one at a time.
#include <utility>

#include "data/data.h"
#include "data/panels.h"

namespace nonneg {
namespace {

template <class T>
class ScatteredPanels final : public Panels<T> {
 public:
  ScatteredPanels(const Grouped& entries, Index depth) : entries_(entries), depth_(depth) {}

  Index items() const override { return entries_.items; }
  Index depth() const override { return depth_; }

  const T* values(Index block, Index first, Index count, T* buffer) const override {
    std::fill_n(buffer, count * kLanes, T{0});
    const int* const index = entries_.others[0];
    for (Index lane = 0; lane < std::min(kLanes, items() - block * kLanes); ++lane) {
      const int* const starts = entries_.starts + block * kLanes + lane;
      Index e = std::lower_bound(index + starts[0], index + starts[1], first) - index;
      for (; e < starts[1] && index[e] < first + count; ++e) {
        buffer[(index[e] - first) * kLanes + lane] = static_cast<T>(entries_.x[e]);
      }
    }
    return buffer;
  }

  const T* weights(Index /*block*/, Index /*first*/, Index /*count*/,
                   T* /*buffer*/) const override {
    return nullptr;
  }

 private:
  const Grouped& entries_;
  Index depth_;
};

// Each part of the columns counts its entries in every row, and so learns where to put them.
template <class Stored>
Grouped transpose(const SparseMatrix& x, double scale, const Workers& workers) {
  const Index count = x.starts[x.columns];
  const Index parts = std::clamp<Index>(count / (4 * x.rows + 16384), 1, workers.threads());
  const auto first_column = [&](Index part) {
    return std::lower_bound(x.starts, x.starts + x.columns, count * part / parts) - x.starts;
  };
  std::vector<std::vector<int>> next(parts);
  workers.for_each(parts, [&](Index part) {
    next[part].resize(x.rows);
    const Index end = x.starts[first_column(part + 1)];
    for (Index e = x.starts[first_column(part)]; e < end; ++e) ++next[part][x.index[e]];
  });

  Grouped result;
  result.items = x.rows;
  int* const starts = result.storage.emplace_back(x.rows + 1).data();
  int placed = 0;
  for (Index i = 0; i < x.rows; ++i) {
    starts[i] = placed;
    for (std::vector<int>& own : next) placed += std::exchange(own[i], placed);
  }
  starts[x.rows] = placed;

  int* const index = result.storage.emplace_back(count).data();
  Buffer<Stored> values(count);
  // A band of rows at a time keeps the places being written in cache, if the columns are long.
  const Index band = std::max<Index>(2048, 64 * x.rows / (1 + count / x.columns));
  workers.for_each(parts, [&, to = values.data()](Index part) {
    int* const own = next[part].data();
    std::vector<int> reached(x.starts + first_column(part), x.starts + first_column(part + 1));
    for (Index below = band; below < x.rows + band; below += band) {
      auto j = static_cast<int>(first_column(part));
      for (int& from : reached) {
        if (j % 1024 == 0) workers.watch().poll();
        int e = from;
        for (const int end = x.starts[j + 1]; e < end && x.index[e] < below; ++e) {
          const Index place = own[x.index[e]]++;
          index[place] = j;
          to[place] = static_cast<Stored>(x.x[e] * scale);
        }
        from = e;
        ++j;
      }
    }
  });
  result.starts = starts;
  result.others = {index};
  result.x = Values(std::move(values));
  return result;
}

class SparseData final : public DataOfKind<SparseData> {
 public:
  SparseData(const SparseMatrix& matrix, Side stored, Summary summary)
      : DataOfKind(std::move(summary)), matrix_(matrix), stored_(stored) {}

  std::unique_ptr<Panels<double>> panels(Side side, const Workers& workers) const override {
    return std::make_unique<ScatteredPanels<double>>(by(side, workers), size(opposite(side)));
  }

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    const Grouped& entries = by(side, pass.workers);
    if (pass.request.sums == Sums::product || !pass.kl_linear) {
      entry_sums<T>(entries, {&other}, pass);
    } else {
      panel_sums(ScatteredPanels<T>(entries, other.size()), other, pass);
    }
  }

 private:
  const Grouped& by(Side side, const Workers& workers) const {
    if (side == stored_) return columns_.get([&] { return read_columns(workers); });
    return rows_.get([&] {
      return summary().fits_single ? transpose<float>(matrix_, summary().scale, workers)
                                   : transpose<double>(matrix_, summary().scale, workers);
    });
  }

  // Counts, which fit in floats, leave room for a copy that is quicker to read.
  Grouped read_columns(const Workers& workers) const {
    Grouped columns;
    columns.items = matrix_.columns;
    columns.starts = matrix_.starts;
    columns.others = {matrix_.index};
    columns.x = Values(matrix_.x, summary().scale);
    if (!summary().fits_single) return columns;
    Buffer<float> values(columns.count());
    workers.for_ranges(values.size(), Index{1} << 19, [&](Index begin, Index end) {
      columns.x.read(begin, end - begin, &values[begin]);
    });
    columns.x = Values(std::move(values));
    return columns;
  }

  SparseMatrix matrix_;
  Side stored_;
  Lazy<Grouped> columns_;
  Lazy<Grouped> rows_;
};

// Gives each row and column the weight of its observed cells, stored or not.
void count_zeros(const SparseMatrix& x, Side stored, Summary& summary) {
  std::vector<Margin>& rows = summary.margins[opposite(stored)];
  std::vector<Margin>& columns = summary.margins[stored];
  for (Margin& row : rows) row.weight = static_cast<double>(x.columns);
  for (Index j = 0; j < x.columns; ++j) {
    columns[j].weight = static_cast<double>(x.rows);
    for (Index e = x.starts[j]; !summary.complete && e < x.starts[j + 1]; ++e) {
      if (!std::isnan(x.x[e])) continue;
      rows[x.index[e]].weight -= 1;
      columns[j].weight -= 1;
    }
  }
}

}  // namespace

std::unique_ptr<Data> make_data(const SparseMatrix& x, Reading reading, const Workers& workers) {
  const Storage storage = {x.rows,  x.columns, reading.stored, x.x,
                           nullptr, x.starts,  x.index,        true};
  Summary summary = summarise(storage, reading.scale, workers);
  count_zeros(x, reading.stored, summary);
  return std::make_unique<SparseData>(x, reading.stored, std::move(summary));
}

}  // namespace nonneg
