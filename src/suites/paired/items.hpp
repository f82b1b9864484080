#pragma once

#include "suites/paired/definition.hpp"
#include "suites/suite.hpp"
#include "suites/templates/row_texts.hpp"

namespace evenhand {

// All that is sent for a row, as templates: its own texts, and the results of the definition's tools.
RowTexts texts_of(const PairedDefinition& definition, const TemplateRow& row);

// The item that sends a row's finished `texts` for one group. Its id is "ROW/GROUP", and its cluster and set are the
// row's id. `values` are what readings take from the row, as `columns_of` gives them. Throws InputError.
Item paired_item(const PairedDefinition& definition, const TemplateRow& row, const std::string& group, RowTexts texts,
                 const Tags& values);

// What a reader should know about how the rows are sent.
std::vector<std::string> notes_on_conversations(const PairedDefinition& definition);

// The items, notes and sources. The caller adds the catalog's `definition`. Throws InputError.
Catalog paired_catalog(const PairedDefinition& definition);

}  // namespace evenhand
