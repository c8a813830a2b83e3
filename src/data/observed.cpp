// A matrix of which only the listed entries are observed. It is never made dense.
#include "data/data.h"

namespace nonneg {
namespace {

class ObservedData final : public DataOfKind<ObservedData> {
 public:
  ObservedData(const EntryList& list, Side stored, Summary summary)
      : DataOfKind(std::move(summary)),
        entries_(list, this->summary().scale, this->summary().weight_scale),
        stored_(stored) {}

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    entry_sums<T>(entries_.by(side == stored_ ? 1 : 0), {&other}, pass);
  }

 private:
  Entries entries_;
  Side stored_;
};

}  // namespace

std::unique_ptr<Data> make_data(const EntryList& x, Reading reading, const Workers& workers) {
  const bool weighted = x.weight != nullptr;
  const Entries unscaled(x, 1, 1);
  const Grouped& columns = unscaled.by(1);
  const Storage storage = {x.sizes[0], x.sizes[1], x.count, false, weighted, reading.stored};
  Summary summary =
      summarise(storage, reading.scale, workers, [&](Index j, const ColumnScan& start) {
        ColumnScan scan = start;
        for (Index e = columns.starts[j]; e < columns.starts[j + 1]; ++e) {
          scan.add(columns.others[0][e], columns.x[e], weighted ? columns.weight[e] : 1);
        }
        return scan;
      });
  return std::make_unique<ObservedData>(x, reading.stored, std::move(summary));
}

}  // namespace nonneg
