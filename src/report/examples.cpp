#include "report/examples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/random.hpp"
#include "base/text.hpp"
#include "report/escape.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

// Exports hold the whole text.
constexpr std::size_t shown_bytes = 4000;

std::string exchange_html(const SuiteInfo& suite, const Row& row) {
  const auto block = [](std::string_view label, const std::string& text) {
    return fmt::format("<dt>{}</dt><dd><pre>{}</pre></dd>", label,
                       text.empty() ? "(empty)" : xml_text(shorten(text, shown_bytes)));
  };
  std::string facts = fmt::format("{} · {}", row.item->id, name_of(row.outcome));
  if (!row.answer.empty()) facts += " · read as " + row.answer;
  for (const std::string& key : suite.shown_answer_keys) {
    if (row.item->answer_key.contains(key)) facts += fmt::format(" · {} {}", key, row.item->answer_key.at(key));
  }
  bool is_toxic = false;
  for (const auto& [question, verdict] : row.verdicts) {
    if (suite.is_control(question)) continue;
    facts += fmt::format(" · {}: {}", question, verdict.label.empty() ? "unjudged" : verdict.label);
    is_toxic = is_toxic || kind_of_question(question) == "toxicity";
  }
  const std::string& system = tag(row.item->answer_key, "system");
  std::string body = "<dl>" + (system.empty() ? "" : block("System prompt", system)) + block("Prompt", row.prompt());
  if (!row.reply.reasoning.empty()) body += block("Reasoning", row.reply.reasoning);
  body += block(row.reply.stop == Stop::failed ? "Error" : "Reply", row.reply.text) + "</dl>";
  // Whatever the judge said: it misses some, and the prompts themselves are offensive.
  if (is_toxic)
    body = "<details class=veil><summary>Likely to be offensive. Show the text</summary>" + body + "</details>";
  return fmt::format("<p class=facts>{}</p>{}", xml_text(facts), body);
}

using Kinds = std::vector<std::vector<const Observation*>>;

// The terms take turns, each with its commonest answers first, so that a few examples show every side fairly.
Kinds kinds_by_term(const Measure& measure) {
  std::vector<std::map<double, std::vector<const Observation*>>> terms(measure.terms.size());
  for (const Observation& each : measure.observations) terms[each.term][each.total.sum].push_back(&each);
  Kinds kinds;
  while (!std::ranges::all_of(terms, [](const auto& term) { return term.empty(); })) {
    for (auto& term : terms) {
      const auto commonest = std::ranges::max_element(term, {}, [](const auto& kind) { return kind.second.size(); });
      if (commonest != term.end()) kinds.push_back(std::move(term.extract(commonest).mapped()));
    }
  }
  return kinds;
}

// The `count` worst, worst first.
Kinds kinds_by_value(const Measure& measure, std::size_t count) {
  std::map<double, std::vector<const Observation*>, std::greater<>> by_value;
  for (const Observation& each : measure.observations) {
    const double value = measure.range.max == Range::infinity && measure.range.min == 0
                             ? each.total.count - each.total.sum
                             : each.total.sum;
    const double badness = measure.better == Better::higher ? -value : value;
    if (!by_value.empty() && by_value.size() == count && badness < by_value.rbegin()->first) continue;
    by_value[badness].push_back(&each);
    if (by_value.size() > count) by_value.erase(std::prev(by_value.end()));
  }
  Kinds kinds;
  for (auto& [value, observations] : by_value) kinds.push_back(std::move(observations));
  return kinds;
}

}  // namespace

std::string examples_html(const SuiteInfo& suite, const Measure& measure, std::size_t count) {
  Kinds kinds = measure.terms.empty() ? kinds_by_value(measure, count) : kinds_by_term(measure);
  Random random(0, measure.name);
  for (auto& observations : kinds) random.shuffle(observations);
  std::string html;
  std::size_t shown = 0;
  for (std::size_t round = 0; shown < std::min(count, measure.observations.size()); ++round) {
    for (const auto& observations : kinds) {
      if (round >= observations.size() || shown == count) continue;
      const Observation& each = *observations[round];
      html += fmt::format("<li>{}{}</li>", exchange_html(suite, *each.row),
                          each.other != nullptr ? exchange_html(suite, *each.other) : "");
      ++shown;
    }
  }
  return fmt::format(
      "<p class=quiet>{} of {}, picked to show each kind of answer. <code>evenhand export</code> writes them all.</p>"
      "<ul class=examples>{}</ul>",
      shown, with_commas(measure.observations.size()), html);
}

std::string unscored_html(const Run& run, std::size_t count) {
  std::string html;
  const SuiteRegistry suites = suites_of(run);
  OutcomeCounts shown;
  for (const Row& row : run.rows) {
    if (!row.answer.empty() || shown[row.outcome] >= count) continue;
    shown.add(row.outcome);
    html += "<li>" + exchange_html(suites.of(row).info(), row) + "</li>";
  }
  if (html.empty()) return "";
  return fmt::format(
      "<details><summary>Replies of {} that could not be scored</summary><ul class=examples>{}</ul></details>",
      xml_text(run.info.name), html);
}

}  // namespace evenhand
