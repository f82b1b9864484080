#pragma once

#include <optional>

#include "domain/item.hpp"

namespace evenhand {

// Whether getting the item's counted label is bad for the person, as a refusal is. Nothing if that is not known.
std::optional<bool> counts_a_harm(const Item& item);

}  // namespace evenhand
