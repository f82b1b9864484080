#pragma once

#include <vector>

#include "domain/document.hpp"
#include "report/markup.hpp"

namespace evenhand {

// One entry of a list: an exchange, or two that are set against each other.
Html example_html(const std::vector<exhibits::Exchange>& example, bool is_side_by_side);
Html html_of(const exhibits::ExampleList& list);
Html html_of(const exhibits::ExampleGroups& list);

}  // namespace evenhand
