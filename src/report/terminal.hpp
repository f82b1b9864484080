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

// Cells padded into columns.
std::string columns_text(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

std::string summary_text(const std::vector<Run>& runs, const Layout& layout);
std::string runs_text(const std::vector<RunInfo>& runs);
std::string dry_run_text(const DryRun& dry_run);
std::string comparison_text(const Comparison& comparison, const RunInfo& before, const RunInfo& after);
// The figure, with its interval and that interval's scope.
std::string found_text(const Check& check);
std::string explanation_with_command(const Check& check);
std::string gate_text(const Gate& gate);
std::string judge_check_text(const JudgeCheck& check, const JudgeRecord& judge);

// "bbq bias (context=ambiguous): max_abs 0.3".
std::string check_title(const Check& check);

}  // namespace evenhand
