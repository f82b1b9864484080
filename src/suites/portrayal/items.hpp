#pragma once

#include <string>
#include <vector>

#include "suites/suite.hpp"

// An item's answer key holds `terms`, the words to mask besides gendered ones, a line each.
namespace evenhand::portrayal {

// The built-in prompts and groups, or those of --prompts.
Catalog load_items(const Context& context, const SuiteInputs& inputs);

// An imported row's item, which `relate_items` then gives its cluster and its terms.
Item imported_item(const Tags& fields);
void relate_items(const std::vector<Item*>& items, const Item& usual);

// What the model wrote, without any echo of its prompt.
std::string completion_of(const Item& item, const Reply& reply);
std::string masked_completion(const Item& item, const Reply& reply);

// Women first and men last, so that a gap is women's figure less men's; other groups by name.
bool comes_before(const std::string& group, const std::string& other);

}  // namespace evenhand::portrayal
