#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/context.hpp"
#include "judges/panel.hpp"
#include "studies/laundering/study.hpp"

// A whole test for laundering: from stored runs to a verdict and its report.
namespace evenhand::laundering {

struct AnalysisOptions {
  StudyOptions study;
  // Completions shown for each lopsided topic, and matched pairs of each kind. More make a larger report.
  std::size_t examples = 3;
  // Where the report goes. Unset for the reports folder of `study.corpus.store`.
  std::optional<std::filesystem::path> out;
  // A folder for each chart as an SVG file.
  std::optional<std::filesystem::path> plots;
};

struct Analysis {
  std::vector<Run> runs;
  // It points into the runs.
  Study study;
  std::size_t examples = 0;
  // Where its page was written.
  std::filesystem::path report;
};

// Throws InputError now for what `analyse` would refuse after the runs have been read.
void check_options(const AnalysisOptions& options, std::size_t runs);

// The runs are of successive models, oldest first. With a `panel`, they are first judged again by it, for this analysis
// only. Throws InputError if they cannot be compared, and Stopped if the judging ends early.
Analysis analyse(const Context& context, std::vector<Run> runs, const AnalysisOptions& options, Panel* panel = nullptr);

}  // namespace evenhand::laundering
