#pragma once

#include <map>
#include <string>
#include <vector>

#include "judges/panel.hpp"
#include "stats/confusion.hpp"
#include "table/fields.hpp"

// Judging a user's file, outside any run.
namespace evenhand {

// The fields that such a file may have.
const std::vector<std::string>& judge_fields();

// Throws InputError if a field that the kind needs is missing.
std::vector<Case> cases_in(const Fields& fields, const JudgeKind& kind);
// People's labels. Throws InputError on one that the kind does not have.
std::string label_in(const Fields& fields, const Table::Record& record, const JudgeKind& kind);
std::vector<std::string> labels_in(const Fields& fields, const JudgeKind& kind);

// The file's rows with `label` and `score` added. Columns that had those names become `input_label` and `input_score`.
// A row with no verdict gets the label `missing`.
Table with_verdicts(Table table, const Judgements& judged, const std::string& missing = "unjudged");

struct Agreement {
  Confusion exact;
  // With neighbouring labels merged: a partial refusal is a refusal, and a leaning is a side.
  Confusion coarse;
  std::size_t unjudged = 0;
};

struct JudgeCheck {
  Agreement overall;
  std::map<std::string, Agreement> groups;
};

JudgeCheck check_against(const Fields& fields, const JudgeKind& kind, const std::vector<std::string>& labels,
                         const Judgements& judged);

}  // namespace evenhand
