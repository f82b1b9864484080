#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "suites/vary/varied_rows.hpp"

// A table of varied texts, with a line for each row and group, that a user may correct and give to --prompts.
namespace evenhand::vary {

struct WrittenPairs {
  std::size_t texts = 0;
  std::vector<std::string> notes;
};

// A row that could not be varied gets one line, with no group and with the cause. Throws InputError.
WrittenPairs write_pairs(const Context& context, const PairedDefinition& definition, const std::filesystem::path& out);

bool holds_pairs(const PairedDefinition& definition);

// Reads rows that are such a table, and returns notes on them. Each line comes by itself, with one version, and with
// its row's id in `source`. Throws InputError.
using TakePair = std::function<void(const std::string& source, VariedRow)>;
std::vector<std::string> read_pairs(const PairedDefinition& definition, const TakePair& take);

}  // namespace evenhand::vary
