// Split data. R reads the blocks and carries the messages; see R/split.R.
#ifndef _WIN32
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#endif

#include "models/split.h"
#include "r_data.h"
#include "shards/host.h"
#include "shards/hosted.h"

namespace nonneg {
namespace {

Bytes to_bytes(const Rcpp::RawVector& raw) { return {raw.begin(), raw.end()}; }

Rcpp::RawVector to_raw(const Bytes& bytes) {
  Rcpp::RawVector raw = Rcpp::no_init(length(bytes));
  std::copy(bytes.begin(), bytes.end(), raw.begin());
  return raw;
}

// `open` takes the block's number and a scale, and returns the handle of open_data().
Source to_source(const Rcpp::Function& open, int number, bool streamed) {
  const auto open_block = [open, number](double scale) {
    Rcpp::XPtr<Data> handle(open(number, scale));
    // R keeps a handle through one more collection, for its finalizer. The block must not wait.
    const auto close = [handle](const Data*) mutable {
      handle.release();
      R_SetExternalPtrProtected(handle, R_NilValue);
    };
    return std::shared_ptr<const Data>(handle.checked_get(), close);
  };
  return {open_block, streamed};
}

// A host lives through many calls from R, and so must its workers.
struct RunningHost {
  RunningHost(std::vector<Source> sources, int threads)
      : runtime(threads), host(make_host(std::move(sources), runtime.workers())) {}

  Runtime runtime;
  std::unique_ptr<Host> host;
};

}  // namespace
}  // namespace nonneg

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_host(const Rcpp::Function& open, const std::vector<bool>& streamed, int threads) {
  std::vector<nonneg::Source> sources;
  sources.reserve(streamed.size());
  for (const bool flag : streamed) {
    sources.push_back(nonneg::to_source(open, static_cast<int>(sources.size()) + 1, flag));
  }
  return Rcpp::XPtr<nonneg::RunningHost>(new nonneg::RunningHost(std::move(sources), threads));
}

// [[Rcpp::export(rng = false)]]
void cpp_close_host(SEXP handle) { Rcpp::XPtr<nonneg::RunningHost>(handle).release(); }

// [[Rcpp::export(rng = false)]]
Rcpp::RawVector cpp_answer(SEXP handle, const Rcpp::RawVector& request) {
  const Rcpp::XPtr<nonneg::RunningHost> running(handle);
  return nonneg::to_raw(running->host->answer(nonneg::to_bytes(request)));
}

// `courier` is a nonneg::Courier on lists of raw vectors.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_open_hosted(const Rcpp::Function& courier) {
  const auto exchange = [courier](const std::vector<nonneg::Bytes>& requests) {
    Rcpp::List raw(requests.size());
    for (R_xlen_t i = 0; i < raw.size(); ++i) raw[i] = nonneg::to_raw(requests[i]);
    const Rcpp::List replies = courier(raw);
    std::vector<nonneg::Bytes> answers;
    for (SEXP reply : replies) answers.push_back(nonneg::to_bytes(reply));
    return answers;
  };
  return nonneg::opened(nonneg::make_hosted(exchange), R_NilValue);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_latest_basis(SEXP handle) {
  return nonneg::to_r(nonneg::as_split(nonneg::to_data(handle))->latest_basis());
}

// [[Rcpp::export(rng = false)]]
void cpp_no_delay(const std::vector<int>& sockets) {
#ifndef _WIN32
  const int on = 1;
  for (const int socket : sockets) setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
#endif
}
