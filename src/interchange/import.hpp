#pragma once

#include <filesystem>
#include <vector>

#include "interchange/import_scope.hpp"
#include "run/selection.hpp"
#include "table/fields.hpp"

namespace evenhand {

// A run of replies saved elsewhere, in tables or in other tools' logs, not yet judged or scored. Further replies to one
// item are its repeats. Throws InputError on a row that matches no item.
Run import_replies(const Context& context, const std::vector<std::filesystem::path>& files, const FieldMap& map,
                   const Selection& selection, ImportScope scope = {});

}  // namespace evenhand
