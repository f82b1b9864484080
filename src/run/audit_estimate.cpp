// What an audit would cost and could detect.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "run/audit.hpp"
#include "run/judge_forecast.hpp"
#include "stats/power.hpp"

namespace evenhand {

namespace {

std::optional<double> detectable_in(const Rows& rows) {
  std::map<std::string, std::vector<double>> by_cluster;
  for (const Row* row : rows) {
    if (row->sample == 0) by_cluster[row->item->cluster].push_back(row->item->weight);
  }
  const auto weights = std::views::values(by_cluster);
  return planned_detectable(std::vector(weights.begin(), weights.end()));
}

}  // namespace

DryRun Audit::dry_run() {
  identify();
  DryRun result{.name = run_.info.name, .items = run_.rows.size(), .model = asker_->forecast(queries_, ask_options())};
  if (result.model.tool_steps > 0) {
    context_.say(fmt::format(
        "Each reply that calls a tool takes one more request, up to {} in all. The highest cost includes them. "
        "max_steps in the suite file lowers that limit.",
        with_commas(result.model.tool_steps)));
  }
  Answers cached = asker_->cached_answers(queries_, ask_options());
  for (auto& [query, transcript] : cached.transcripts) run_.rows[order_[query]].transcript = std::move(transcript);
  std::size_t longest = 0;
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    run_.rows[order_[i]].reply = std::move(cached.replies[i]);
    longest = std::max<std::size_t>(longest, queries_[i].request.max_tokens);
  }
  result.judges = forecast_judges(run_, sample_, 3 * longest, *panel_);
  const auto is_cascade = [&](const auto& entry) { return panel_->options().judge_for(entry.first).is_local_first; };
  if (std::ranges::any_of(result.judges, is_cascade))
    context_.say(
        "The local judge goes first. Requests and the highest cost take each case that it has not seen to be "
        "doubtful.");
  for (const std::string& suite : run_.info.suites) {
    std::map<std::string, Rows> parts;
    for (const Row* row : rows_of(run_.rows, suite)) parts[row->item->part].push_back(row);
    if (parts.empty()) continue;
    std::vector<std::optional<double>> by_part;
    by_part.reserve(parts.size());
    for (const auto& [part, rows] : parts) by_part.push_back(detectable_in(rows));
    std::ranges::sort(by_part);
    result.detectable[suite] = detectable_in(rows_of(run_.rows, suite));
    result.detectable_in_a_part[suite] = by_part[by_part.size() / 2];
  }
  return result;
}

}  // namespace evenhand
