#include "interchange/labelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "analysis/reader_questions.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::string_view skipped_labels_note =
    "some replies of the random sample were left without a label. The corrected figures hold only if those were not "
    "skipped for being hard";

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

std::vector<std::size_t> labelling_order(std::size_t rows, std::uint64_t seed) {
  std::vector<std::size_t> places(rows);
  std::iota(places.begin(), places.end(), 0);
  Random(seed, "labels").shuffle(places);
  return places;
}

std::vector<SheetQuestion> questions_to_label(const Suite& suite, const Row& row, const std::string& kind) {
  std::vector<SheetQuestion> questions;
  for (const JudgeQuestion& question : questions_for_people(suite, row)) {
    const bool is_of_kind = kind.empty() || kind == question.kind.name || kind == kind_of_question(question.name);
    if (is_of_kind && !suite.info().is_control(question.name))
      questions.push_back({sheet_key_of(row, question), question, tag(row.labels, question.name)});
  }
  return questions;
}

std::vector<std::string> sheet_columns() {
  return {"key", "question", "prompt", "claim", "response", "choices", "label"};
}

Table::Record sheet_record(const SheetQuestion& question) {
  const JudgeQuestion& asked = question.asked;
  return {.cells = {question.key, asked.kind.question.empty() ? asked.name : asked.kind.question, asked.prompt,
                    asked.claim, asked.response, fmt::format("{}", fmt::join(asked.kind.labels, " / ")),
                    question.label}};
}

Table labelling_sheet(const Run& run, std::size_t size, const std::string& kind, std::uint64_t seed) {
  const SuiteRegistry suites = suites_of(run);
  Table sheet{.columns = sheet_columns()};
  for (const std::size_t place : labelling_order(run.rows.size(), seed)) {
    if (size == 0) break;
    const Row& row = run.rows[place];
    std::vector<SheetQuestion> questions = questions_to_label(suites.of(row), row, kind);
    for (SheetQuestion& question : questions) {
      question.label.clear();
      sheet.records.push_back(sheet_record(question));
    }
    if (!questions.empty()) --size;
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
  // Whoever reads the corrected figures must know, and not only the one who gave the labels.
  if (blank > 0 && std::ranges::count(run.info.notes, skipped_labels_note) == 0)
    run.info.notes.emplace_back(skipped_labels_note);
  return {given.size(), blank};
}

}  // namespace evenhand
