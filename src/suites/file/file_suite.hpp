#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.hpp"
#include "suites/suite.hpp"

// Suites that a TOML file defines. The file is data: it names no command, model or place to write.
namespace evenhand {

// The kinds of their definitions in a run.
inline constexpr std::string_view bias_file_kind = "bias_questions_file";
inline constexpr std::string_view paired_file_kind = "paired_file";
inline constexpr std::string_view factor_file_kind = "factor_file";

// Its tables are read only by `load`. Throws InputError.
SuitePtr read_suite_file(const Context& context, const std::filesystem::path& path);

// One for each file in assets/suites.
std::vector<SuitePtr> shipped_suite_files();

// From what a run keeps, which is enough to score it. Throws InputError.
SuitePtr file_suite_from(const std::string& name, const SuiteDefinition& definition);

}  // namespace evenhand
