#pragma once

#include "data/data.h"
#include "r_bridge.h"

namespace nonneg {

// From the `handle` of R's open_data().
const Data& to_data(SEXP handle);

}  // namespace nonneg
