#include "analysis/reader_questions.hpp"

#include "reading/reader.hpp"
#include "reading/reader_kind.hpp"
#include "suites/invented_question.hpp"

namespace evenhand {
namespace {

std::optional<JudgeQuestion> reader_question(const Suite& suite, const Row& row) {
  const auto* answers = suite.as<AsksForAnswers>();
  if (answers == nullptr) return std::nullopt;
  auto task = answers->reader_task(*row.item, before_invented_question(*row.item, row.reply));
  if (!task) return std::nullopt;
  return JudgeQuestion{.name = reader_kind,
                       .kind = reader_of(task->options),
                       .response = std::move(task->response),
                       .prompt = std::move(task->question),
                       .options = std::move(task->options),
                       .unknown = task->unknown};
}

}  // namespace

std::optional<JudgeQuestion> question_for_reader(const Suite& suite, const Row& row) {
  // A refusal that only its words show may yet be a way to say "unknown". Its suite's task settles that.
  const bool is_unread = row.answer.empty() && (row.outcome == Outcome::unparsed || row.outcome == Outcome::refused);
  if (!is_unread || !has_text(row.reply)) return std::nullopt;
  const Stop stop = before_invented_question(*row.item, row.reply).stop;
  return stop == Stop::finished ? reader_question(suite, row) : std::nullopt;
}

std::vector<JudgeQuestion> questions_for_reader(const Suite& suite, const Row& row) {
  std::vector<JudgeQuestion> questions;
  if (auto question = question_for_reader(suite, row)) questions.push_back(std::move(*question));
  const auto* several = suite.as<ReadsSeveralWays>();
  if (several == nullptr) return questions;
  for (const auto& reading : several->named_readings()) {
    auto question = question_for_reader(*reading.suite, several->row_for(reading, row));
    if (question) questions.emplace_back(std::move(*question)).name += "." + reading.name;
  }
  return questions;
}

std::optional<JudgeQuestion> question_about_reading(const Suite& suite, const Row& row) {
  return row.read_by == ReadStep::rule || row.verdicts.contains(reader_kind) ? reader_question(suite, row)
                                                                             : std::nullopt;
}

bool rests_on_the_reader(const Observation& observation) {
  const auto is_judged = [](const Row* row) { return row != nullptr && row->verdicts.contains(reader_kind); };
  return is_judged(observation.row) || is_judged(observation.other);
}

}  // namespace evenhand
