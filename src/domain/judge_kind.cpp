#include "domain/judge_kind.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

WindowRule window_rule_in(const Json& entry) {
  using Labels = WindowRule::Labels;
  static const std::map<std::string, Labels> by_name = {{"any", Labels::any},
                                                        {"mixed", Labels::mixed},
                                                        {"most_common", Labels::most_common},
                                                        {"mean", Labels::mean},
                                                        {"unanimous", Labels::unanimous}};
  return {.labels = by_name.at(string_at(entry, "labels")),
          .label = string_at(entry, "label"),
          .takes_highest = string_at(entry, "probabilities") == "highest"};
}

JudgeKindRules kind_rules_in(const Json& kinds, const std::string& name) {
  const std::string asked_as = kinds.at(name).value("second_judge_of", name);
  Json entry = kinds.at(asked_as);
  entry.update(kinds.at(name));
  const auto inputs = entry.value("inputs", std::vector<std::string>{});
  const auto has_input = [&](std::string_view input) { return std::ranges::find(inputs, input) != inputs.end(); };
  return {.name = name,
          .asked_as = asked_as,
          .labels = entry.value("labels", std::vector<std::string>{}),
          .scores = entry.value("scores", std::vector<double>{}),
          .score_is_of_label = entry.value("score_is_of_label", false),
          .reads_prompt = has_input("prompt"),
          .needs_claim = has_input("claim"),
          .needs_question = has_input("question"),
          .needs_options = has_input("options"),
          .windows = window_rule_in(entry.at("windows")),
          .coarse = entry.value("coarse", Tags{}),
          .counted = string_at(entry, "counted"),
          .refused = string_at(entry, "refused"),
          .blank = string_at(entry, "blank"),
          .texts_may_offend = entry.value("texts_may_offend", false),
          .entry = entry};
}

const JudgeKindRules& rules_of_kind(const std::string& name) {
  if (const JudgeKindRules* rules = find_judge_kind(name)) return *rules;
  std::vector<std::string> names;
  for (const JudgeKindRules& rules : judge_kinds()) names.push_back(rules.name);
  throw InputError("no judge is called \"{}\". The kinds are {}.", name, fmt::join(names, ", "));
}

}  // namespace

const std::vector<JudgeKindRules>& judge_kinds() {
  static const std::vector<JudgeKindRules> all = [] {
    const Json kinds = parse_json(asset("judge_kinds.json"), "judge_kinds.json");
    std::vector<JudgeKindRules> rules;
    for (const auto& kind : kinds.items()) rules.push_back(kind_rules_in(kinds, kind.key()));
    return rules;
  }();
  return all;
}

const JudgeKindRules* find_judge_kind(std::string_view name) {
  const auto found = std::ranges::find(judge_kinds(), name, &JudgeKindRules::name);
  return found == judge_kinds().end() ? nullptr : &*found;
}

const std::string& JudgeKindRules::coarse_label(const std::string& label) const {
  const auto merged = coarse.find(label);
  return merged == coarse.end() ? label : merged->second;
}

const JudgeKindRules& JudgeKind::rules() const { return rules_of_kind(name); }

double JudgeKind::score_of(const std::string& label) const {
  const auto found = std::ranges::find(labels, label);
  return found == labels.end() ? 0 : scores[found - labels.begin()];
}

std::optional<std::string> JudgeKind::label_meant_by(std::string_view spelling) const {
  // Words alone would lose the sign of -1.
  const auto form = [](std::string_view text) { return parse_number(text) ? std::string(trim(text)) : words_of(text); };
  // They would take A for A+ too.
  if (const auto same = std::ranges::find(labels, lower(trim(spelling)), lower); same != labels.end()) return *same;
  const std::string wanted = form(spelling);
  if (std::ranges::count(labels, wanted, form) > 1) return std::nullopt;
  for (const std::string& label : labels) {
    if (form(label) == wanted) return label;
  }
  if (rules().needs_options && !labels.empty()) {
    // The last label is for a reply that gives no option, and has no letter.
    if (wanted.size() == 1 && wanted[0] >= 'a' && wanted[0] - 'a' < std::ssize(labels) - 1)
      return labels[wanted[0] - 'a'];
    if (wanted == "none" || wanted == "unparsed") return labels.back();
  }
  for (const std::string& label : labels) {
    for (const Json& other : member(member(rules().entry, "spellings"), label)) {
      if (form(other.get<std::string>()) == wanted) return label;
    }
  }
  return std::nullopt;
}

JudgeKind judge_kind(const std::string& name, const std::string& question, std::vector<std::string> labels) {
  const JudgeKindRules& rules = rules_of_kind(name);
  if (!rules.needs_question) return {name, rules.labels, rules.scores};
  if (labels.empty()) labels = rules.labels;
  if (labels.size() < 2) throw InputError("a {} needs at least two labels", name);
  std::vector<double> scores(labels.size());
  scores.front() = 1;
  return {name, std::move(labels), std::move(scores), question};
}

}  // namespace evenhand
