#include "shards/hosted.h"

#include "linalg/products.h"
#include "models/split.h"
#include "shards/joined_summary.h"

namespace nonneg {
namespace {

using Answers = std::vector<Bytes>;

// Requests in the precision T. Answers are joined in the hosts' order, so that a fit repeats.
struct Hosts {
  Courier courier;
  std::vector<Index> starts = {0};  // the first column of each, and the end

  template <class T, class... Values>
  Answers ask(Task task, const Values&... values) const {
    std::vector<Bytes> request;
    request.push_back(Writer::pack(task, sizeof(T), values...));
    return courier(request);
  }

  // Each host's part of h goes last.
  template <class T, class... Values>
  Answers deal(Task task, const Factor<T>& h, const Values&... values) const {
    if (h.empty()) return ask<T>(task, values..., h);
    std::vector<Bytes> requests;
    for (Index host = 0; host + 1 < length(starts); ++host) {
      const Factor<T> part = h.slice(starts[host], starts[host + 1] - starts[host]);
      requests.push_back(Writer::pack(task, sizeof(T), values..., part));
    }
    return courier(requests);
  }

  template <class T>
  Factor<T> gather(const Answers& answers, Index rank) const {
    Factor<T> h(starts.back(), rank);
    for (Index host = 0; host < length(answers); ++host) {
      const auto part = Reader(answers[host]).take<Factor<T>>();
      h.paste(starts[host], part, 0, part.size());
    }
    return h;
  }
};

template <class T>
void add_all(SideSums<T>& total, SideSums<T> part) {
  for (Index b = 0; b < part.first.blocks(); ++b) total.add(part.block(b));
}

template <class T>
void visit_all(SideSums<T>& sums, const Visitor<T>& visit, const Workers& workers) {
  const auto cost = static_cast<double>(4 * sums.first.rank() * sums.first.block_size());
  for_blocks(workers, sums.first.blocks(), cost, [&](Index begin, Index end) {
    for (Index b = begin; b < end; ++b) visit(sums.block(b));
  });
}

template <class T>
class HostedColumns final : public Columns<T> {
 public:
  HostedColumns(const Hosts& hosts, const Penalty& penalty, const Factor<T>& h,
                Factor<double>& latest, const Workers& workers)
      : hosts_(hosts), rank_(h.rank()), latest_(latest), workers_(workers) {
    hosts_.deal(Task::start, h, penalty);
  }

  PassResult pass(const Factor<T>& w, const HalfStep& half, const Request& next) override {
    // Scores of any sign belong to the making of a start.
    tried_ = half.terms.any_sign ? Factor<double>() : w.template copy<double>();
    PassResult total = PassResult::zero(rank_);
    rows_ = SideSums<T>::zeros(w.size(), rank_, next.sums);
    for (const Bytes& answer : hosts_.ask<T>(Task::pass, take_verdict(), w, half, next)) {
      Reader in(answer);
      total += in.take<PassResult>();
      add_all(rows_, in.take<SideSums<T>>());
    }
    return total;
  }

  std::unique_ptr<Step<T>> row_step(const HalfStep& half) override { return make_step<T>(half); }

  void row_sums(const Factor<T>& /*w*/, const Request& /*request*/,
                const Visitor<T>& visit) override {
    visit_all(rows_, visit, workers_);
  }

  double loss(const Factor<T>& w, const Loss& loss) override {
    double sum = 0;
    for (const Bytes& answer : hosts_.ask<T>(Task::loss, w, loss)) {
      sum += Reader(answer).take<double>();
    }
    return sum;
  }

  void accept() override {
    verdict_ = Verdict::accept;
    latest_ = std::move(tried_);
  }
  void reject() override { verdict_ = Verdict::reject; }

  Factor<T> kept() override {
    return hosts_.gather<T>(hosts_.ask<T>(Task::kept, take_verdict()), rank_);
  }
  Factor<T> release() override { return kept(); }

 private:
  Verdict take_verdict() { return std::exchange(verdict_, Verdict::none); }

  const Hosts& hosts_;
  Index rank_;
  Factor<double>& latest_;
  Workers workers_;
  Factor<double> tried_;
  SideSums<T> rows_;
  Verdict verdict_ = Verdict::none;
};

class HostedData final : public DataOfKind<HostedData>, public Split {
 public:
  HostedData(Hosts hosts, Summary summary)
      : DataOfKind(std::move(summary)), hosts_(std::move(hosts)) {}

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    const Factor<T> none;
    const Factor<T>& own = pass.request.needs_fitted() ? *pass.own : none;
    const bool by_rows = side == Side::rows;
    const WalkOrder order = {side, pass.request, pass.kl_linear, pass.complete};
    Answers answers = hosts_.deal(Task::walk, by_rows ? other : own, order, by_rows ? own : other);

    auto total = SideSums<T>::zeros(size(side), other.rank(), pass.request.sums);
    for (Index host = 0; host < length(answers); ++host) {
      auto part = Reader(std::exchange(answers[host], {})).take<SideSums<T>>();
      if (by_rows) {
        add_all(total, std::move(part));
      } else {
        total.paste(hosts_.starts[host], part);
      }
    }
    const Visitor<T> visit = [&](const BlockSums<T>& sums) {
      if (!pass.skips(sums.block)) pass.visit(sums);
    };
    visit_all(total, visit, pass.workers);
  }

  std::unique_ptr<Columns<float>> columns(const Penalty& penalty, const Factor<float>& h,
                                          const Workers& workers) const override {
    return std::make_unique<HostedColumns<float>>(hosts_, penalty, h, latest_, workers);
  }
  std::unique_ptr<Columns<double>> columns(const Penalty& penalty, const Factor<double>& h,
                                           const Workers& workers) const override {
    return std::make_unique<HostedColumns<double>>(hosts_, penalty, h, latest_, workers);
  }

  Factor<double> scores(const Factor<double>& w, const Loss& loss,
                        const Terms& terms) const override {
    return hosts_.gather<double>(hosts_.ask<double>(Task::scores, w, loss, terms), w.rank());
  }

  const Factor<double>& latest_basis() const override { return latest_; }

 private:
  Hosts hosts_;
  mutable Factor<double> latest_;
};

}  // namespace

std::unique_ptr<Data> make_hosted(Courier courier) {
  Hosts hosts = {std::move(courier)};
  Summary whole;
  for (const Bytes& answer : hosts.ask<double>(Task::survey)) {
    join(whole, Reader(answer).take<Summary>());
    hosts.starts.push_back(whole.size.columns);
  }
  hosts.ask<double>(Task::rescale, whole.scale);
  return std::make_unique<HostedData>(std::move(hosts), std::move(whole));
}

}  // namespace nonneg
