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
  const Entries unscaled(x, 1, 1);
  const Grouped& columns = unscaled.by(1);
  Summary summary = summarise({x.sizes[0], x.sizes[1], reading.stored, columns.x.doubles(),
                               columns.weight.doubles(), columns.starts, columns.others[0]},
                              reading.scale, workers);
  return std::make_unique<ObservedData>(x, reading.stored, std::move(summary));
}

}  // namespace nonneg
