#pragma once

#include "base/context.hpp"
#include "suites/file/row_reader.hpp"

namespace evenhand {

// The items of a suite file, whose tables are among `inputs.files` if it pins them, and otherwise beside it. For paired
// groups, `scoring` gets what a run must keep. Throws InputError.
Catalog catalog_of(const Context& context, const SuiteFile& file, const SuiteInputs& inputs, Tags& scoring);

}  // namespace evenhand
