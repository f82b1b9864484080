#pragma once

#include <functional>
#include <memory>

#include "ask/asker.hpp"
#include "suites/registry.hpp"

namespace evenhand {

using ItemOfQuery = std::function<std::shared_ptr<const Item>(std::size_t query)>;

// Options under which a reply is asked again if it was cut off before its suite could read it. They refer to `suites`.
AskOptions options_for_reading(const SuiteRegistry& suites, const ItemOfQuery& item_of);

}  // namespace evenhand
