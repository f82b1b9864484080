#include "explorer/label_queue.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.hpp"
#include "explorer/refusal.hpp"

namespace evenhand::explorer {
namespace {

constexpr std::size_t rows_per_reading = 128;

// Where `sheet_columns` has them.
constexpr std::size_t key_column = 0;
constexpr std::size_t label_column = 6;

Tags labels_in(const Table& sheet) {
  Tags labels;
  for (const Table::Record& record : sheet.records)
    labels[cell_text(record.cells[key_column])] = cell_text(record.cells[label_column]);
  return labels;
}

}  // namespace

LabelQueue::LabelQueue(Context context, std::shared_ptr<const BrowsedRun> run, std::filesystem::path sheet,
                       std::uint64_t seed)
    : context_(std::move(context)),
      run_(std::move(run)),
      sheet_(std::move(sheet)),
      order_(labelling_order(run_->size(), seed)) {
  entry_at("", 0);
}

void LabelQueue::read_more(const std::string& kind, Line& line) {
  context_.stop_if_cancelled();
  const auto places = PageRange{line.seen, rows_per_reading}.of(order_);
  for (const ShownRow& shown : run_->rows_at(places, Audience::owner)) {
    const Suite& suite = run_->suites().of(shown.row);
    std::vector<SheetQuestion> questions = questions_to_label(suite, shown.row, kind);
    for (const SheetQuestion& question : questions) kinds_.insert(kind_of_question(question.asked.name));
    // As if it were unjudged, or the veil would give the judge's verdict away.
    const Row unjudged{.item = shown.row.item, .reply = shown.row.reply, .outcome = Outcome::unjudged};
    if (!questions.empty()) line.entries.push_back({std::move(questions), veil_of(suite, unjudged)});
  }
  line.seen += places.size();
}

const LabelQueue::Entry* LabelQueue::entry_at(const std::string& kind, std::size_t turn) {
  if (!kind.empty() && !kinds_.contains(kind) && !run_->info(Audience::owner).judges.contains(kind))
    throw Refusal(Refusal::Cause::bad_request, "No reply of this run was put to a {} judge.", kind);
  Line& line = lines_[kind];
  while (turn >= line.entries.size() && line.seen < order_.size()) read_more(kind, line);
  return turn < line.entries.size() ? &line.entries[turn] : nullptr;
}

Table LabelQueue::read_sheet() const {
  if (!std::filesystem::exists(sheet_)) return {.columns = sheet_columns()};
  Table sheet = read_table(context_, sheet_);
  if (sheet.columns != sheet_columns()) {
    throw Refusal(Refusal::Cause::bad_request,
                  "{}: expected the columns {}. Mend the file, or move it away to begin again.", sheet_.string(),
                  fmt::join(sheet_columns(), ", "));
  }
  return sheet;
}

LabelStep LabelQueue::step_with(const Table& sheet, const std::string& kind, std::optional<std::size_t> turn) {
  const Tags given = labels_in(sheet);
  const auto is_settled = [&](const SheetQuestion& each) { return given.contains(each.key) || !each.label.empty(); };
  const auto label_of = [&](const SheetQuestion& each) {
    return tag(given, each.key).empty() ? each.label : tag(given, each.key);
  };
  LabelStep step;
  for (; const Entry* entry = entry_at(kind, step.next_turn); ++step.next_turn) {
    const auto& questions = entry->questions;
    if (!std::ranges::all_of(questions, is_settled)) break;
    const bool has_blank = std::ranges::any_of(questions, [&](const auto& each) { return label_of(each).empty(); });
    ++(has_blank ? step.skipped : step.labelled);
    if (std::ranges::any_of(questions, [&](const auto& each) { return label_of(each) != each.label; }))
      ++step.unapplied;
  }
  step.turn = std::min(turn.value_or(step.next_turn), step.next_turn);
  if (const Entry* entry = entry_at(kind, step.turn)) {
    step.questions = entry->questions;
    step.veil = entry->veil;
    for (SheetQuestion& question : step.questions) question.label = label_of(question);
  }
  step.kinds = kinds_;
  return step;
}

LabelStep LabelQueue::step(const std::string& kind, std::optional<std::size_t> turn) {
  const std::scoped_lock lock(mutex_);
  return step_with(read_sheet(), kind, turn);
}

void LabelQueue::label(const std::string& kind, std::size_t turn, const Tags& labels) {
  const std::scoped_lock lock(mutex_);
  std::error_code error;
  std::filesystem::create_directories(sheet_.parent_path(), error);
  if (error) throw_write_error(sheet_.parent_path(), error.value());
  const FileLock file_lock(context_, sheet_.string() + ".lock", "Waiting for another process that is labelling.");
  Table sheet = read_sheet();
  LabelStep step = step_with(sheet, kind, turn);
  if (step.turn != turn || step.questions.empty())
    throw Refusal(Refusal::Cause::bad_request,
                  "That reply's turn has not come. Replies are labelled in the queue's random order.");
  for (SheetQuestion& question : step.questions) {
    if (labels.size() != step.questions.size() || !labels.contains(question.key))
      throw Refusal(Refusal::Cause::bad_request, "These labels are not for that reply's questions. Reload the page.");
    question.label = labels.at(question.key);
    const auto& choices = question.asked.kind.labels;
    if (!question.label.empty() && std::ranges::count(choices, question.label) == 0)
      throw Refusal(Refusal::Cause::bad_request, "The label \"{}\" is not one of {}.", question.label,
                    fmt::join(choices, ", "));
    std::erase_if(sheet.records, [&](const Table::Record& each) { return each.cells[key_column] == question.key; });
    sheet.records.push_back(sheet_record(question));
  }
  write_table(context_, sheet_, sheet);
}

}  // namespace evenhand::explorer
