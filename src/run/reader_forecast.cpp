#include "run/reader_forecast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/reader_questions.hpp"
#include "reading/reader_kind.hpp"
#include "run/judging.hpp"

namespace evenhand {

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
