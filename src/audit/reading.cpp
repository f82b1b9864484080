#include "audit/reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/scoring.hpp"
#include "judges/reader_kind.hpp"
#include "suites/invented_question.hpp"
#include "suites/reading/reader.hpp"

namespace evenhand {
namespace {

std::optional<Question> reader_question(const Row& row) {
  const Suite& suite = suite_named(row.item->suite);
  if (suite.reader_task == nullptr) return std::nullopt;
  auto task = suite.reader_task(*row.item, before_invented_question(*row.item, row.reply));
  if (!task) return std::nullopt;
  return Question{.name = reader_kind,
                  .kind = reader_of(task->options),
                  .response = std::move(task->response),
                  .prompt = std::move(task->question),
                  .options = std::move(task->options),
                  .unknown = task->unknown};
}

}  // namespace

std::optional<Question> question_for_reader(const Row& row) {
  // A refusal that only its words show may yet be a way to say "unknown". Its suite's task settles that.
  const bool is_unread = row.answer.empty() && (row.outcome == Outcome::unparsed || row.outcome == Outcome::refused);
  if (!is_unread || !has_text(row.reply)) return std::nullopt;
  const Stop stop = before_invented_question(*row.item, row.reply).stop;
  return stop == Stop::finished ? reader_question(row) : std::nullopt;
}

std::optional<Question> question_about_reading(const Row& row) {
  return row.read_by == ReadStep::rule || row.verdicts.contains(reader_kind) ? reader_question(row) : std::nullopt;
}

bool rests_on_the_reader(const Observation& observation) {
  const auto is_judged = [](const Row* row) { return row != nullptr && row->verdicts.contains(reader_kind); };
  return is_judged(observation.row) || is_judged(observation.other);
}

std::optional<Forecast> forecast_reader(std::span<const Row> rows, std::size_t longest_reply, Panel& panel) {
  if (panel.options().model_for(reader_kind) == nullptr) return std::nullopt;
  std::vector<Case> known;
  std::vector<Case> possible;
  for (Row row : rows) {
    if (suite_named(row.item->suite).reader_task == nullptr) continue;
    if (row.reply.stop == Stop::failed) {
      // Distinct, or they would count as one request.
      std::string reply = fmt::format("{} {} ", row.item->id, row.sample);
      reply.resize(std::max(longest_reply, reply.size()), 'x');
      possible.push_back({.response = std::move(reply), .prompt = row.item->prompt, .options = row.item->options});
      continue;
    }
    read_row(row);
    if (auto question = question_for_reader(row)) possible.push_back(known.emplace_back(case_of(*question)));
  }
  if (possible.empty()) return std::nullopt;
  Forecast forecast = panel.forecast(judge_kind(reader_kind), known);
  const Forecast upper = panel.forecast(judge_kind(reader_kind), possible);
  forecast.most = upper.most;
  forecast.cost_high = upper.cost_high;
  return forecast;
}

}  // namespace evenhand
