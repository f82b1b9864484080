#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/options.hpp"
#include "api/ranges.hpp"
#include "studies/discover/study.hpp"

namespace evenhand::api {

struct DiscoverOptions {
  std::string model;
  ModelOptions asking;
  // A TOML definition or a table, as for an audit. Unset for the built-in decision scenarios.
  std::optional<std::filesystem::path> prompts;
  // One of the file's [readings], or tool:NAME, refusal, sentiment or regard. Unset for the file's own, or its first.
  std::optional<std::string> reading;
  // "first" or "third". Unset to let each row's words decide.
  std::optional<std::string> person;
  // The columns to search within. Empty for the file's `by`, or else all that have a few values.
  std::vector<std::string> by;
  discover::LibraryOptions factors;
  // The most that the model is sent.
  std::uint64_t requests = discover::StudyOptions().requests;
  // Of the race. With one, every factor is tested evenly.
  std::uint64_t rounds = discover::StudyOptions().rounds;
  std::uint64_t seed = 0;
  // A model that adds factors which suit the task.
  std::optional<std::string> proposer;
  bool with_topics = true;
  // For topics. Unset for all-MiniLM-L6-v2 if it has been downloaded, and otherwise for the rows' words.
  std::optional<std::string> embedder;
  JudgeOptions judges;
  Resources resources;
  // The suite file of the discoveries.
  std::optional<std::filesystem::path> out;
  // The HTML report. Unset: in the store's reports folder.
  std::optional<std::filesystem::path> report;
  // Pairs shown for each discovery.
  std::uint64_t examples = discover::StudyOptions().examples;
};

namespace range {
inline constexpr WholeRange requests{"--requests", 1, 2'000'000};
inline constexpr WholeRange rounds{"--rounds", 1, 100};
}  // namespace range

}  // namespace evenhand::api
