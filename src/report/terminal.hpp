#pragma once

#include <string>
#include <vector>

#include "analysis/compare.hpp"
#include "analysis/gate.hpp"
#include "report/layout.hpp"
#include "run/audit.hpp"
#include "run/judge_file.hpp"

// Plain text for people. Nothing from a user or a model reaches it unescaped.
namespace evenhand {

struct TextOptions {
  // Sentences are wrapped at this many characters. Tables and commands never are.
  std::size_t width = 110;
  // Whether a summary of several suites goes on past its scorecard, to every finding and the headline plots. One of a
  // single suite always does.
  bool shows_details = false;
};

// `text` after `lead`, with its later lines indented as far.
std::string wrapped(const TextOptions& options, const std::string& lead, const std::string& text);

// Two characters that stand before a finding.
std::string_view mark_of(Finding::Level level);
// A figure and its interval, drawn in characters.
std::string interval_bar(const exhibits::Axis& axis, const Metric& metric);

// Cells padded into columns.
std::string columns_text(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

std::string summary_text(const std::vector<Run>& runs, const Layout& layout, const TextOptions& options = {});
std::string runs_text(const std::vector<RunInfo>& runs);
std::string dry_run_text(const DryRun& dry_run, const TextOptions& options = {});
std::string comparison_text(const Comparison& comparison, const RunInfo& before, const RunInfo& after,
                            const TextOptions& options = {});
// The figure, with its interval and that interval's scope.
std::string found_text(const Check& check);
std::string explanation_with_command(const Check& check);
std::string gate_text(const Gate& gate, const TextOptions& options = {});
std::string judge_check_text(const JudgeCheck& check, const JudgeRecord& judge, const TextOptions& options = {});

// "SUITE bias (context=ambiguous): max_abs 0.3".
std::string check_title(const Check& check);

}  // namespace evenhand
