#pragma once

#include "base/error.hpp"

namespace evenhand {

// A model that is not in the cache and that the hub will not give: it is unknown, gated, refused or out of reach.
class ModelUnavailable : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace evenhand
