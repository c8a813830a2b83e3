// The end that has the data: a worker of a cluster, or the fitting process itself for a file.
#pragma once

#include "shards/message.h"

namespace nonneg {

// Some consecutive columns.
struct Source {
  // At this scale, or at one of their own if it is 0.
  std::function<std::shared_ptr<const Data>(double scale)> open;
  bool streamed;  // they are opened for each request, and closed before the next source is
};

class Host {
 public:
  virtual ~Host() = default;

  virtual Bytes answer(const Bytes& request) = 0;
};

// The workers must outlive it.
std::unique_ptr<Host> make_host(std::vector<Source> sources, const Workers& workers);

}  // namespace nonneg
