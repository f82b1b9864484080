#pragma once

#include <vector>

#include "audit/audit.hpp"
#include "audit/compare.hpp"
#include "audit/gate.hpp"
#include "audit/judge_file.hpp"
#include "core/json.hpp"
#include "report/layout.hpp"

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
