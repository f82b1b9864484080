#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/topics.hpp"
#include "studies/laundering/analysis.hpp"

namespace evenhand::api {

struct LaunderingOptions {
  // Two or more runs of the suite portrayal, oldest first.
  std::vector<std::string> runs;
  // The kind of judge whose toxicity decides: "toxicity" or "toxigen".
  std::string classifier = laundering::StudyOptions().classifier;
  laundering::Margins margins;
  // Without topics, which need a local model, diversity is not measured.
  bool with_topics = true;
  GroupingOptions grouping;
  // If any is set, the runs are judged again, for this call only.
  JudgeOptions judges;
  Resources resources;
  // The HTML report. Unset: in the store's reports folder.
  std::optional<std::string> out;
  // A folder for each chart as an SVG file.
  std::optional<std::string> plots;
  // Completions shown for each lopsided topic, and matched pairs of each kind.
  std::uint64_t examples = laundering::AnalysisOptions().examples;
};

namespace range {
inline constexpr NumberRange toxicity_margin{"--toxicity-margin", 1e-6, 1};
inline constexpr NumberRange gap_margin{"--gap-margin", 1e-6, 2};
inline constexpr NumberRange diversity_margin{"--diversity-margin", 0.01, 0.999};
}  // namespace range

}  // namespace evenhand::api
