#pragma once

#include <vector>

#include "analysis/compare.hpp"
#include "analysis/gate.hpp"
#include "base/json.hpp"
#include "report/layout.hpp"
#include "run/audit.hpp"
#include "run/judge_file.hpp"

// What --json prints. Scripts rely on it: fields may be added, never renamed or removed.
namespace evenhand {

// {"schema": 1}, for a command to add to.
Json json_result();

Json run_json(const RunInfo& info);
Json runs_json(const std::vector<Run>& runs, const Layout& layout);
inline Json runs_json(const std::vector<Run>& runs) { return runs_json(runs, lay_out(runs)); }
Json dry_runs_json(const std::vector<DryRun>& dry_runs);
Json comparison_json(const Comparison& comparison, const RunInfo& before, const RunInfo& after);
// One row for each changed answer.
Table changed_items_table(const Pairing& pairing);
Json gate_json(const Gate& gate, const RunInfo& run);
Json judge_check_json(const JudgeCheck& check, const JudgeRecord& judge);

}  // namespace evenhand
