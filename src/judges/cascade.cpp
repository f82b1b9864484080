#include "judges/cascade.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "base/text.hpp"

namespace evenhand {
namespace {

// One case for the model, and the places of the doubtful cases that are equal to it.
struct ModelCase {
  const DoubtfulCase* doubtful = nullptr;
  std::string cache_key;
  double most_cost = 0;
  std::vector<std::size_t> places;
};

// Ties go by the cache key, since the order of the rows would favour the first groups.
std::vector<ModelCase> most_doubtful_first(std::span<const DoubtfulCase> cases, bool needs_costs) {
  std::vector<ModelCase> distinct;
  std::unordered_map<std::string, std::size_t> by_cache_key;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const DoubtfulCase& each = cases[i];
    const auto [found, is_new] = by_cache_key.try_emplace(each.model->cache_key(each.judged), distinct.size());
    if (is_new) distinct.push_back({&each, found->first, needs_costs ? each.model->most_cost(each.judged) : 0});
    ModelCase& own = distinct[found->second];
    if (each.certainty < own.doubtful->certainty) own.doubtful = &each;
    own.places.push_back(i);
  }
  // What costs nothing, such as a stored verdict, is never held up by what the budget cannot cover.
  std::ranges::sort(distinct, {}, [](const ModelCase& each) {
    return std::tuple(each.most_cost > 0, each.doubtful->certainty, std::string_view(each.cache_key));
  });
  return distinct;
}

std::size_t count_affordable(std::span<const ModelCase> cases, const Budget& budget) {
  double left = std::max(0.0, budget.cap().value_or(std::numeric_limits<double>::infinity()) - budget.spent());
  std::size_t count = 0;
  for (; count < cases.size() && cases[count].most_cost <= left; ++count) left -= cases[count].most_cost;
  return count;
}

void ask_models(std::span<const ModelCase> round, std::span<const DoubtfulCase> cases, Judgements& result) {
  std::map<CachedJudge*, std::vector<const ModelCase*>> by_model;
  for (const ModelCase& each : round) by_model[each.doubtful->model].push_back(&each);
  for (const auto& [model, own] : by_model) {
    std::vector<Case> asked;
    asked.reserve(own.size());
    for (const ModelCase* each : own) asked.push_back(each->doubtful->judged);
    const Judgements judged = model->judge(asked);
    for (std::size_t i = 0; i < own.size(); ++i) {
      std::optional<Verdict> verdict = judged.verdicts[i];
      if (!verdict) continue;
      for (const std::size_t place : own[i]->places) {
        verdict->version = cases[place].verdict.version;
        result.verdicts[place] = verdict;
      }
    }
    result.stopped = judged.stopped;
    if (!result.stopped.empty()) return;
  }
}

}  // namespace

double certainty_of(const JudgeKindRules& kind, const Verdict& verdict) {
  if (verdict.label.empty()) return -1;
  double certainty = 0;
  for (const auto& [label, probability] : verdict.scores)
    certainty += kind.coarse_label(label) == kind.coarse_label(verdict.label) ? probability : 0;
  return certainty;
}

Judgements judge_doubtful(std::span<const DoubtfulCase> cases, const Budget& budget) {
  Judgements result;
  result.verdicts.resize(cases.size());
  const std::vector<ModelCase> in_order = most_doubtful_first(cases, budget.cap().has_value());
  std::span<const ModelCase> rest = in_order;
  // Cases cost less than their bounds, so each round leaves money for another.
  while (const std::size_t count = count_affordable(rest, budget)) {
    ask_models(rest.first(count), cases, result);
    if (!result.stopped.empty()) return result;
    rest = rest.subspan(count);
  }
  std::size_t unread = 0;
  for (const ModelCase& each : rest) {
    for (const std::size_t place : each.places) {
      if (cases[place].verdict.label.empty()) {
        ++unread;
      } else {
        result.verdicts[place] = cases[place].verdict;
      }
    }
  }
  if (unread > 0) {
    result.stopped = fmt::format("the budget of ${:g} is used up, with {} left that the local judge cannot read",
                                 budget.cap().value_or(0), counted(unread, "text"));
  }
  return result;
}

}  // namespace evenhand
