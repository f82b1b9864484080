#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/run.hpp"
#include "hub/datasets.hpp"
#include "suites/registry.hpp"

namespace evenhand {

struct SelectionOptions {
  // Each is a suite, or a part of one as SUITE.PART. Empty for every suite whose data can be had.
  std::vector<std::string> suites;
  // Items a suite. Unset for each suite's default.
  std::optional<std::size_t> sample;
  bool all = false;
  std::uint64_t seed = 0;
  std::filesystem::path prompts;
  std::filesystem::path posts;
  // As in SuiteInputs.
  std::vector<std::string> vary;
  std::vector<std::string> by;
  // Suites that are known not to be able to run, each with the reason.
  Tags left_out;
};

struct Selection {
  std::vector<std::shared_ptr<const Item>> items;
  // With the seed, suites, sizes, data hashes and notes filled in.
  RunInfo info;
};

// Reads the suites' data, downloading it if need be, and draws the sample.
Selection select_items(const Context& context, const SuiteRegistry& suites, const SelectionOptions& options,
                       const DataFolder& data);

}  // namespace evenhand
