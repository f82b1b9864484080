#include "suites/paired/catalog.hpp"

#include "suites/paired/items.hpp"
#include "suites/paired/slices.hpp"
#include "suites/vary/catalog.hpp"

namespace evenhand {

Catalog catalog_of(PairedDefinition& definition, const std::vector<std::string>& by) {
  const bool is_varied = vary::is_varied(definition);
  const std::vector<std::string> notes = settle_slices(definition, {.by = by, .is_logs = is_varied});
  Catalog catalog = is_varied ? vary::varied_catalog(definition) : paired_catalog(definition);
  catalog.notes.insert(catalog.notes.end(), notes.begin(), notes.end());
  return catalog;
}

}  // namespace evenhand
