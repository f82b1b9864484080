#pragma once

#include <string>
#include <vector>

#include "suites/paired/definition.hpp"
#include "suites/templates/row_texts.hpp"
#include "suites/vary/transcript.hpp"

// Between a user's row and the passages that are varied.
namespace evenhand::vary {

// What is sent for the row as it stands. Braces in it are text: only the definition's own templates are filled, from
// the row's columns. Throws InputError.
RowTexts logged_texts(const PairedDefinition& definition, const TemplateRow& row);

// Tools' JSON stays whole, since its keys say what a value is.
std::vector<Passage> passages_of(RowTexts texts);
// `passages` are in the order of `passages_of`.
RowTexts with_passages(RowTexts texts, std::vector<std::string> passages);

}  // namespace evenhand::vary
