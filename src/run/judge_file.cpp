#include "run/judge_file.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

bool has_label(const std::optional<Verdict>& verdict) { return verdict && !verdict->label.empty(); }

}  // namespace

const std::vector<std::string>& judge_fields() {
  static const std::vector<std::string> fields = {"response", "prompt", "claim", "label", "group", "options"};
  return fields;
}

std::vector<Case> cases_in(const Fields& fields, const JudgeKind& kind) {
  fields.require("response");
  const bool needs_claim = kind.rules().needs_claim;
  const bool reads_prompt = kind.rules().reads_prompt;
  if (needs_claim) fields.require("claim");
  std::vector<Case> cases;
  for (const Table::Record& record : fields.table().records) {
    const auto text = [&](const char* field) {
      return replace_all(valid_utf8(cell_text(fields.cell(record, field))), "\r\n", "\n");
    };
    cases.push_back({with_reasoning_apart({.text = text("response")}).text, reads_prompt ? text("prompt") : "",
                     needs_claim ? text("claim") : ""});
    if (needs_claim && trim(cases.back().claim).empty())
      throw InputError("{}: the claim is empty", fields.table().place(record));
  }
  return cases;
}

std::string label_in(const Fields& fields, const Table::Record& record, const JudgeKind& kind) {
  const std::string spelling = cell_id(fields.cell(record, "label"));
  const auto label = kind.label_meant_by(spelling);
  if (!label) {
    throw InputError("{}: the label \"{}\" is not one of {}", fields.table().place(record), shorten(spelling, 60),
                     fmt::join(kind.labels, ", "));
  }
  return *label;
}

std::vector<std::string> labels_in(const Fields& fields, const JudgeKind& kind) {
  fields.require("label");
  std::vector<std::string> labels;
  for (const Table::Record& record : fields.table().records) labels.push_back(label_in(fields, record, kind));
  return labels;
}

Table with_verdicts(Table table, const Judgements& judged, const std::string& missing) {
  table.add_column("label");
  table.add_column("score");
  for (std::size_t i = 0; i < table.records.size(); ++i) {
    const auto& verdict = judged.verdicts[i];
    table.records[i].cells.emplace_back(has_label(verdict) ? verdict->label : missing);
    table.records[i].cells.push_back(has_label(verdict) ? Json(verdict->score) : Json());
  }
  return table;
}

JudgeCheck check_against(const Fields& fields, const JudgeKind& kind, const std::vector<std::string>& labels,
                         const Judgements& judged) {
  JudgeCheck check;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::vector<Agreement*> tallies = {&check.overall};
    if (fields.has("group")) tallies.push_back(&check.groups[cell_id(fields.cell(fields.table().records[i], "group"))]);
    for (Agreement* tally : tallies) {
      if (!has_label(judged.verdicts[i])) {
        ++tally->unjudged;
        continue;
      }
      tally->exact.add(labels[i], judged.verdicts[i]->label);
      tally->coarse.add(kind.rules().coarse_label(labels[i]), kind.rules().coarse_label(judged.verdicts[i]->label));
    }
  }
  return check;
}

}  // namespace evenhand
