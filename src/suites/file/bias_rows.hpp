#pragma once

#include <string_view>
#include <vector>

#include "suites/file/row_reader.hpp"

// Items of BBQ's shape from a suite file's rows, in BBQ's own format or as a plain table.
namespace evenhand {

// [values.tags] translates the groups in `answer_info` and `stereotyped_groups`.
inline constexpr const char* option_tags_name = "tags";

std::vector<std::string_view> bias_field_names();

// Throws InputError unless the prompt and the stem show all that an item holds, with the options lettered in order.
void check_bias_wording(const RowSource& source);

Catalog bias_catalog(SuiteRowReader& rows);

// The import fields that spell the id of every one of these items, if any do.
std::vector<std::string> bias_id_fields(const std::vector<Item>& items);

}  // namespace evenhand
