#include "suites/vary/catalog.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "suites/paired/items.hpp"
#include "suites/vary/pairs_file.hpp"

namespace evenhand::vary {

bool is_varied(const PairedDefinition& definition) { return !definition.vary.empty() || holds_pairs(definition); }

Catalog varied_catalog(PairedDefinition& definition) {
  Catalog catalog{.notes = notes_on_conversations(definition), .sources = definition.sources};
  const auto add_items = [&](const std::string& source, VariedRow varied) {
    const Tags columns = columns_of(*varied.row);
    for (VariedRow::Version& version : varied.versions) {
      Item& item = catalog.items.emplace_back(
          paired_item(definition, *varied.row, version.group, std::move(version.texts), columns));
      item.id = source + "/" + version.group;
      item.cluster = source;
      item.set = source + "/" + varied.axis;
      item.tags["axis"] = varied.axis;
      item.answer_key["reference_group"] = varied.reference;
    }
  };
  std::vector<std::string> notes;
  if (holds_pairs(definition)) {
    notes = read_pairs(definition, add_items);
  } else {
    RowVarier varier(definition);
    for (const TemplateRow& row : definition.rows) {
      for (VariedRow& varied : varier.vary(row)) add_items(row.id, std::move(varied));
    }
    notes = varier.notes();
  }
  if (catalog.items.empty()) throw InputError("{}: {}.", definition.sources.back().string(), fmt::join(notes, "; "));
  catalog.notes.insert(catalog.notes.end(), notes.begin(), notes.end());
  definition.reference = tag(catalog.items.front().answer_key, "reference_group");
  return catalog;
}

}  // namespace evenhand::vary
