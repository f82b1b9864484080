#include "interchange/labelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/reader_questions.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// It covers the reply, so that a label never lands on another run's text. The letter keeps a spreadsheet from taking
// it for a number.
std::string sheet_key_of(const Row& row, const JudgeQuestion& question) {
  return "k" + fingerprint({row.item->suite, row.item->id, std::to_string(row.sample), question.name, row.reply.text})
                   .substr(0, 15);
}

std::vector<JudgeQuestion> questions_for_people(const Suite& suite, const Row& row) {
  std::vector<JudgeQuestion> questions = questions_for(suite, row);
  add_masked_text(suite, row, questions);
  if (auto reading = question_about_reading(suite, row)) questions.push_back(std::move(*reading));
  return questions;
}

}  // namespace

Table labelling_sheet(const Run& run, std::size_t size, const std::string& kind, std::uint64_t seed) {
  const SuiteRegistry suites = suites_of(run);
  Rows rows;
  for (const Row& row : run.rows) rows.push_back(&row);
  Random(seed, "labels").shuffle(rows);
  Table sheet{.columns = {"key", "question", "prompt", "claim", "response", "choices", "label"}};
  for (const Row* row : rows) {
    if (size == 0) break;
    const std::size_t before = sheet.records.size();
    for (const JudgeQuestion& question : questions_for_people(suites.of(*row), *row)) {
      const bool is_of_kind = kind.empty() || kind == question.kind.name || kind == kind_of_question(question.name);
      if (suites.of(*row).info().is_control(question.name) || !is_of_kind) continue;
      sheet.records.push_back({.cells = {sheet_key_of(*row, question),
                                         question.kind.question.empty() ? question.name : question.kind.question,
                                         question.prompt, question.claim, question.response,
                                         fmt::format("{}", fmt::join(question.kind.labels, " / ")), ""}});
    }
    if (sheet.records.size() > before) --size;
  }
  if (sheet.records.empty())
    throw InputError("no reply of {} was put to a {}judge", run.info.name, kind.empty() ? "" : kind + " ");
  return sheet;
}

std::pair<std::size_t, std::size_t> add_labels(const Context& context, Run& run, const std::filesystem::path& sheet,
                                               const FieldMap& map) {
  const SuiteRegistry suites = suites_of(run);
  std::map<std::string, std::pair<Row*, JudgeQuestion>> asked;
  for (Row& row : run.rows) {
    for (const JudgeQuestion& question : questions_for_people(suites.of(row), row))
      asked[sheet_key_of(row, question)] = {&row, question};
  }
  const Fields fields(context, sheet, {"key", "label"}, map);
  fields.require("key");
  fields.require("label");
  Tags given;
  std::size_t blank = 0;
  for (const Table::Record& record : fields.table().records) {
    const std::string place = fields.table().place(record);
    const std::string spelling = cell_id(fields.cell(record, "label"));
    const auto found = asked.find(lower(cell_id(fields.cell(record, "key"))));
    if (found == asked.end()) throw InputError("{}: this key is not from a sample of the run {}", place, run.info.name);
    if (spelling.empty()) {
      ++blank;
      continue;
    }
    const auto& [row, question] = found->second;
    const auto label = question.kind.label_meant_by(spelling);
    if (!label)
      throw InputError("{}: the label \"{}\" is not one of {}", place, spelling, fmt::join(question.kind.labels, ", "));
    if (given.try_emplace(found->first, *label).first->second != *label) {
      throw InputError("{}: an earlier row gives this key another label", place);
    }
    row->labels[question.name] = *label;
  }
  if (given.empty()) throw InputError("{}: the column label is empty. Fill it in first.", sheet.string());
  return {given.size(), blank};
}

}  // namespace evenhand
