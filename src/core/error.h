#pragma once

#include <stdexcept>

namespace nonneg {

// A refusal whose message is written for the user. R raises it as a `nonneg_error`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace nonneg
