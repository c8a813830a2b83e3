// The end that fits: data whose columns lie with some hosts, in their order.
#pragma once

#include "shards/message.h"

namespace nonneg {

// Takes a request for each host, or one for all of them, and returns the answer of each.
using Courier = std::function<std::vector<Bytes>(const std::vector<Bytes>&)>;

// Reads every column once. The result is also a Split.
std::unique_ptr<Data> make_hosted(Courier courier);

}  // namespace nonneg
