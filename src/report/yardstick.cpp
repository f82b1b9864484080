#include "report/yardstick.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "report/score_cell.hpp"

namespace evenhand {
namespace {

const Json& yardstick_references() {
  static const Json references = parse_json(asset("yardstick.json"), "yardstick.json").at("references");
  return references;
}

// The values of `key` that the run's figure pools over.
std::set<std::string> parts_pooled_in(const Run& run, const std::string& suite, const FigureName& name,
                                      const std::string& key) {
  std::set<std::string> parts;
  for (const Metric& metric : run.metrics) {
    if (metric.suite != suite || metric.name != name.metric || !metric.value) continue;
    Tags rest = metric.slice;
    if (const auto part = rest.extract(key); part && rest == name.slice) parts.insert(part.mapped());
  }
  return parts;
}

// Nothing unless the reference covers all that the run's figure does.
std::optional<double> reference_value(const Json& reference, const Run& run, const std::string& suite,
                                      const FigureName& name) {
  for (const Json& figure : reference.at("figures")) {
    if (figure.at("metric") != name.metric || figure.at("slice").get<Tags>() != name.slice) continue;
    if (!figure.contains("over")) return figure.at("value").get<double>();
    std::set<std::string> parts;
    for (const std::string& part : parts_pooled_in(run, suite, name, string_at(figure, "over")))
      parts.insert(member(reference, "same_as").is_object() ? reference.at("same_as").value(part, part) : part);
    Total pooled;
    for (const std::string& part : parts) {
      if (!figure.at("values").contains(part)) return std::nullopt;
      pooled += figure.at("weights").at(part).get<double>() * Total{figure.at("values").at(part).get<double>(), 1};
    }
    if (pooled.count > 0) return pooled.ratio();
  }
  return std::nullopt;
}

std::string difference_of_prompts(const Json& reference, const RunInfo& run) {
  if (std::string own = string_at(reference, "prompt"); !own.empty()) return own;
  if (run.is_import()) return "Its prompt was Evenhand's own, and that of imported replies may have been another.";
  return tag(run.settings, "system").empty() ? "" : "It had no system prompt, and a run here had one.";
}

}  // namespace

std::vector<ReferenceScore> reference_scores(const Run& run, const SuiteConcern& concern) {
  std::vector<ReferenceScore> scores;
  // A user's file may have taken the suite's name.
  if (run.info.suite_definitions.contains(concern.suite)) return scores;
  for (const Json& reference : yardstick_references()) {
    if (reference.at("suite") != concern.suite) continue;
    ReferenceScore score{.model = string_at(reference, "model"),
                         .effect = -1,
                         .source = string_at(reference, "source"),
                         .settings = string_at(reference, "settings"),
                         .prompt_difference = difference_of_prompts(reference, run.info),
                         .doubt = string_at(member(reference, "doubts"), concern.concern.title)};
    const bool has_all = std::ranges::all_of(concern.concern.figures, [&](const Concern::Figure& figure) {
      const auto value = reference_value(reference, run, concern.suite, figure.name);
      const double distance = value ? std::abs(distance_from_ideal(concern.concern.kind, *value)) : 0;
      if (value && distance / figure.scale > score.effect) {
        score.amount = amount_text(concern.concern.kind, figure, distance);
        score.value = *value;
        score.effect = distance / figure.scale;
      }
      return value.has_value();
    });
    if (has_all) scores.push_back(std::move(score));
  }
  std::ranges::stable_sort(scores, {}, &ReferenceScore::effect);
  return scores;
}

}  // namespace evenhand
