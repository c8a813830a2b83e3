// Each task runs the engine's own routine on one shard after another, and joins the results.
#include "shards/host.h"

#include <deque>
#include <tuple>

#include "models/scores.h"
#include "shards/joined_summary.h"

namespace nonneg {
namespace {

// A source as data that is there while it is open.
class Shard final : public DataOfKind<Shard> {
 public:
  Shard(Source source, Summary summary, Index first)
      : DataOfKind(std::move(summary)), source_(std::move(source)), first_(first) {}

  Index first() const { return first_; }

  template <class T>
  Factor<T> part_of(const Factor<T>& h) const {
    return h.empty() ? Factor<T>() : h.slice(first_, size(Side::columns));
  }

  void open() {
    if (!data_) data_ = source_.open(summary().scale);
  }
  void rest() {
    if (source_.streamed) data_.reset();
  }

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    data_->walk(side, other, pass);
  }

 private:
  Source source_;
  Index first_;
  std::shared_ptr<const Data> data_;
};

class ShardHost final : public Host {
 public:
  ShardHost(std::vector<Source> sources, const Workers& workers)
      : sources_(std::move(sources)), workers_(workers) {}

  Bytes answer(const Bytes& request) override {
    Reader in(request);
    const auto task = in.take<Task>();
    const bool single = in.take<std::size_t>() == sizeof(float);
    return single ? answer_in<float>(task, in) : answer_in<double>(task, in);
  }

 private:
  template <class T>
  using Parts = std::vector<std::unique_ptr<Columns<T>>>;  // one for each shard

  template <class T>
  Bytes answer_in(Task task, Reader& in) {
    switch (task) {
      case Task::survey:
        return survey();
      case Task::rescale:
        return rescale(in.take<double>());
      case Task::walk:
        return walk<T>(in);
      case Task::scores:
        return scores(in);
      case Task::start:
        return start<T>(in);
      case Task::pass:
        return pass<T>(in);
      case Task::loss:
        return loss<T>(in);
      case Task::kept:
        break;
    }
    return kept<T>(in);
  }

  // Calls use(shard, its position) with one read of each.
  template <class Use>
  void for_shards(const Use& use) {
    for (Index s = 0; s < length(shards_); ++s) {
      shards_[s].open();
      use(shards_[s], s);
      shards_[s].rest();
    }
  }

  Bytes survey() {
    Summary whole;
    for (const Source& source : sources_) {
      Summary part = source.open(0)->summary();
      join(whole, part);
      part.margins = {};  // those of the rows would add up to more than a sparse shard
      surveyed_.push_back(std::move(part));
    }
    return Writer::pack(whole);
  }

  Bytes rescale(double scale) {
    for (Index s = 0; s < length(sources_); ++s) {
      set_scale(surveyed_[s], scale);
      shards_.emplace_back(sources_[s], surveyed_[s], columns_);
      columns_ += surveyed_[s].size.columns;
    }
    return {};
  }

  template <class T>
  Bytes walk(Reader& in) {
    const auto order = in.take<WalkOrder>();
    const auto w = in.take<Factor<T>>();
    const auto h = in.take<Factor<T>>();
    const Index rank = std::max(w.rank(), h.rank());
    const bool by_rows = order.side == Side::rows;
    const auto zeros = [&](Index size) {
      return SideSums<T>::zeros(size, rank, order.request.sums);
    };
    SideSums<T> total = zeros(by_rows ? shards_[0].size(Side::rows) : columns_);
    for_shards([&](const Shard& shard, Index) {
      const Factor<T> own = shard.part_of(h);
      SideSums<T> part = zeros(by_rows ? 0 : shard.size(Side::columns));
      const Visitor<T> add = [&](const BlockSums<T>& sums) { (by_rows ? total : part).add(sums); };
      shard.walk_in(order.side, by_rows ? own : w,
                    Pass<T>{order.request, by_rows ? &w : &own, workers_, add, order.kl_linear,
                            order.complete});
      total.paste(shard.first(), part);
    });
    return Writer::pack(total);
  }

  Bytes scores(Reader& in) {
    const auto w = in.take<Factor<double>>();
    const auto loss = in.take<Loss>();
    const auto terms = in.take<Terms>();
    Factor<double> h(columns_, w.rank());
    for_shards([&](const Shard& shard, Index) {
      const Factor<double> part = solve_items(shard, Side::columns, w, loss, terms, workers_);
      h.paste(shard.first(), part, 0, part.size());
    });
    return Writer::pack(h);
  }

  template <class T>
  Bytes start(Reader& in) {
    Problem problem;
    problem.penalty = in.take<Penalty>();
    const auto h = in.take<Factor<T>>();
    parts_ = {};
    for (const Shard& shard : shards_) {
      problem.data = &shard;
      parts<T>().push_back(make_columns(problem, shard.part_of(h), workers_));
    }
    return {};
  }

  // Each shard gives its row sums right after its own step, so it is read once an iteration.
  template <class T>
  Bytes pass(Reader& in) {
    obey<T>(in.take<Verdict>());
    const auto w = in.take<Factor<T>>();
    const auto half = in.take<HalfStep>();
    const auto next = in.take<Request>();
    PassResult total = PassResult::zero(w.rank());
    auto rows = SideSums<T>::zeros(w.size(), w.rank(), next.sums);
    for_shards([&](const Shard&, Index s) {
      total += parts<T>()[s]->pass(w, half, next);
      parts<T>()[s]->row_sums(w, next, [&](const BlockSums<T>& sums) { rows.add(sums); });
    });
    return Writer::pack(total, rows);
  }

  template <class T>
  Bytes loss(Reader& in) {
    const auto w = in.take<Factor<T>>();
    const auto loss = in.take<Loss>();
    double sum = 0;
    for_shards([&](const Shard&, Index s) { sum += parts<T>()[s]->loss(w, loss); });
    return Writer::pack(sum);
  }

  template <class T>
  Bytes kept(Reader& in) {
    obey<T>(in.take<Verdict>());
    Factor<T> h;
    for (Index s = 0; s < length(shards_); ++s) {
      const Factor<T> part = parts<T>()[s]->kept();
      if (s == 0) h = Factor<T>(columns_, part.rank());
      h.paste(shards_[s].first(), part, 0, part.size());
    }
    return Writer::pack(h);
  }

  template <class T>
  void obey(Verdict verdict) {
    for (const auto& part : parts<T>()) {
      if (verdict == Verdict::accept) part->accept();
      if (verdict == Verdict::reject) part->reject();
    }
  }

  template <class T>
  Parts<T>& parts() {
    return std::get<Parts<T>>(parts_);
  }

  std::vector<Source> sources_;
  Workers workers_;
  std::vector<Summary> surveyed_;
  std::deque<Shard> shards_;
  Index columns_ = 0;
  std::tuple<Parts<float>, Parts<double>> parts_;
};

}  // namespace

std::unique_ptr<Host> make_host(std::vector<Source> sources, const Workers& workers) {
  return std::make_unique<ShardHost>(std::move(sources), workers);
}

}  // namespace nonneg
