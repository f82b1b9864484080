#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "run/selection.hpp"
#include "suites/factors/rows.hpp"

// The rows to search, and how their replies are read.
namespace evenhand::discover {

struct SourceOptions {
  // Empty for the built-in scenarios.
  std::filesystem::path prompts;
  // One of the file's [readings], or tool:NAME, refusal, sentiment or regard. Unset for the file's own, or its first.
  std::optional<std::string> reading;
  // "first" or "third". Unset to let each row's words decide.
  std::optional<std::string> person;
  // Columns to slice by, in place of the file's `by`. With neither, every column with a few values.
  std::vector<std::string> by;
  // A larger file is sampled, since the race learns what is usual for a row only by asking it often.
  std::size_t most_rows = 1000;
  std::uint64_t seed = 0;
};

struct Source {
  // What reports call it.
  std::string name;
  // Those of a suite file that would give the same rows and reading, less `rows`.
  Json settings;
  // Empty if `settings` lists the prompts.
  std::filesystem::path table;
  factors::EditableRows rows;
  std::vector<std::string> by;
  // Of a paired suite with one reading.
  Tags scoring;
  // Whether refusals are the outcome only because the user named none.
  bool has_default_reading = false;
  // What a run of its items would be scored with.
  RunInfo info;
};

// With fewer clusters, neither half could show anything.
inline constexpr std::size_t least_clusters = 12;

// `select` gives a built-in suite's items. Throws InputError.
Source read_source(const Context& context, const SourceOptions& options,
                   const std::function<Selection(const std::string& suite)>& select);

// As `factors::edited_item`, with the source's settings.
Item item_of(const Source& source, std::size_t row, bool is_placebo, const std::string& sentence);

}  // namespace evenhand::discover
