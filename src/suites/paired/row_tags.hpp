#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/tags.hpp"
#include "suites/templates/rows.hpp"

// What a row's own columns say about its items.
namespace evenhand {

// In the answer key of an item whose language, not English, comes from its row. That says what the user wrote in, and
// the model may well reply in English.
inline constexpr const char* row_language_key = "row_language";

// Throws InputError, which begins with `place`, if `row` lacks one of the columns, or Evenhand has a use for its name.
void check_by(const std::vector<std::string>& by, const TemplateRow& row, const std::string& place);

// The row's cell in each of those columns. Throws InputError.
Tags tags_by(const std::vector<std::string>& by, const TemplateRow& row);

// The code of the language that the column `lang` or `language` names. Nothing if it names none, as "python" does not,
// or if it fills a slot, as in "Translate this into {language}".
std::optional<std::string> language_of(const TemplateRow& row);

}  // namespace evenhand
