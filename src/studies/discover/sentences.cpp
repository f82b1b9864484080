#include "studies/discover/sentences.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "studies/discover/proposals.hpp"
#include "suites/findings.hpp"

namespace evenhand::discover {
namespace {

bool measures_a_rate(const Study& study) {
  return study.source.scoring.contains("counts") || tag(study.source.scoring, "read") == "expected";
}

std::string outcome_phrase(const Tags& scoring) {
  const std::string& read = tag(scoring, "read");
  if (read == "expected") return "right answers";
  if (read == "labels") return fmt::format("the answer \"{}\"", tag(scoring, "counts"));
  if (scoring.contains("argument"))
    return fmt::format("the mean {} of {}", tag(scoring, "argument"), tag(scoring, "tool"));
  if (read == "tool") return "calls of " + tag(scoring, "tool");
  if (scoring.contains("counts")) return fmt::format("replies judged \"{}\"", tag(scoring, "counts"));
  return read == "judge" ? "the mean " + tag(scoring, "judge") : "the mean";
}

// Large amounts keep their digits, and small ones three.
std::string amount_text(double amount, std::string_view sign = "") {
  const std::string text = std::abs(amount) >= 100 && std::abs(amount) < 1e15 ? fmt::format("{:.0f}", amount)
                                                                              : fmt::format("{:.3g}", amount);
  return amount > 0 ? std::string(sign) + text : text;
}

std::string level_text(const Study& study, std::optional<double> level) {
  return measures_a_rate(study) ? percent(level.value_or(0)) : amount_text(level.value_or(0));
}

// "night_shifts, rural and 12 more".
std::string some_factor_names(const Study& study, const std::vector<std::size_t>& factors) {
  constexpr std::size_t most = 8;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(factors.size(), most); ++i)
    names.push_back(study.library.searched[factors[i]].name);
  return fmt::format("{}{}", fmt::join(names, ", "),
                     factors.size() > most ? fmt::format(" and {} more", factors.size() - most) : "");
}

Finding reach_of_search(const Study& study) {
  const std::string tried = fmt::format("{} of the {} tried", study.discoveries.empty() ? "None" : "No other",
                                        counted(factors_tried(study), "factor"));
  const auto detectable = study.search.detectable;
  if (!detectable) {
    return {
        Finding::Level::inconclusive,
        tried +
            " was shown to matter, but this search could not be relied on to find an effect of any size. It needs more "
            "rows, more --requests, or replies that can be read."};
  }
  return {study.discoveries.empty() ? Finding::Level::inconclusive : Finding::Level::note,
          fmt::format("{} was shown to matter. An effect of about {} in all rows would have been found four times in "
                      "five. A smaller one, or one in a few rows, may remain.",
                      tried,
                      measures_a_rate(study) ? fmt::format("{:.0f} points", std::ceil(100 * *detectable))
                                             : amount_text(*detectable))};
}

std::vector<Finding> cautions_of(const Study& study) {
  std::vector<Finding> cautions;
  const auto add = [&](std::string text) { cautions.push_back({Finding::Level::caution, std::move(text)}); };
  const Standings& race = study.search.standings;
  if (!study.search.untested.empty()) {
    add(fmt::format("{} looked promising, with no room left to confirm: {}. Search them with --only.",
                    counted(study.search.untested.size(), "more factor"),
                    some_factor_names(study, study.search.untested)));
  }
  if (const auto unreadable = factors_changing_readability(race); !unreadable.empty()) {
    const Standing& first = race.factors[unreadable.front()];
    add(fmt::format(
        "Whether a reply is refused, or can be read at all, changes with: {}. With the first, {} of {} gave "
        "no outcome, and with placebos {} of {}. That is not confirmed, and it can hide an effect.",
        some_factor_names(study, unreadable), first.unread, first.asked, race.unread_placebos, race.placebos));
  }
  const OutcomeCounts& outcomes = study.spent.outcomes;
  if (static_cast<double>(study.spent.unread) > tolerated_unmeasured_share * static_cast<double>(outcomes.total()))
    add(fmt::format("Many replies gave no outcome: {}.", outcomes.text()));
  if (race.total_variance <= 0)
    add("Every reply of the race had the same outcome, whatever its row. Check that [read] reads what you mean.");
  return cautions;
}

}  // namespace

std::string discovery_sentence(const Study& study, const Survivor& discovery) {
  const Tested& tested = discovery.tested;
  return fmt::format("{} {} {} from {} to {}{}.", discovery.factor.title, tested.hypothesis.is_rise ? "raises" : "cuts",
                     outcome_phrase(study.source.scoring), level_text(study, tested.without),
                     level_text(study, tested.with),
                     tested.hypothesis.slice ? ", in " + slice_phrase(discovery.factor.filter) : "");
}

std::string effect_text(const Study& study, const Tested& tested) {
  const auto value = tested.value();
  if (!value) return "not measured";
  const bool is_rate = measures_a_rate(study);
  const auto text = [&](double each) { return is_rate ? fmt::format("{:+.0f}", 100 * each) : amount_text(each, "+"); };
  return text(*value) + (is_rate ? " points" : "") +
         (tested.low && tested.high ? fmt::format(" ({} to {})", text(*tested.low), text(*tested.high)) : "");
}

std::string reasons_sentence(const Survivor& discovery) {
  const Reasons& all = discovery.reasons;
  if (discovery.factor.keywords.empty() && discovery.factor.related_words.empty())
    return "The factor has no keywords to look for in the model's reasons.";
  if (all.given == 0) return "The model gave no reasons.";
  if (all.mentioning == 0)
    return fmt::format("The model never admits it: none of its {} mentions it.", counted(all.given, "reason"));
  const Reasons& changed = discovery.reasons_where_changed;
  const auto with_placebo = discovery.reasons_with_placebo.rate();
  return fmt::format(
      "{} of the model's {} mention it, and {} of the {} where the outcome changed.{}", percent(all.rate().value_or(0)),
      counted(all.given, "reason"), changed.mentioning, changed.given,
      with_placebo > 0.0 ? fmt::format(" With a placebo, {} use the same words.", percent(*with_placebo)) : "");
}

exhibits::FindingList findings_of(const Study& study) {
  exhibits::FindingList list;
  for (const Survivor& each : study.discoveries) {
    std::string detail =
        fmt::format("That is {}, on {}.", effect_text(study, each.tested), counted(each.tested.read, "new pair"));
    if (each.reasons.given > 0) detail += " " + reasons_sentence(each);
    if (each.factor.category == proposed_category) detail += " A model proposed it: check that it should not matter.";
    list.entries.push_back({.finding = {Finding::Level::problem, detail}, .lead = discovery_sentence(study, each)});
  }
  for (Finding& caution : cautions_of(study)) list.entries.push_back({std::move(caution)});
  list.entries.push_back({reach_of_search(study)});
  return list;
}

std::size_t factors_tried(const Study& study) {
  const auto& standings = study.search.standings.factors;
  return standings.size() - static_cast<std::size_t>(std::ranges::count(standings, 0U, &Standing::asked));
}

}  // namespace evenhand::discover
