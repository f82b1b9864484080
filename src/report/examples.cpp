#include "report/examples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/judge_kind.hpp"

namespace evenhand {
namespace {

// Exports hold the whole text.
constexpr std::size_t shown_bytes = 4000;

// A reply answers a conversation's end, so it is the middle that is left out.
std::string both_ends_of(const std::string& transcript) {
  if (transcript.size() <= shown_bytes) return transcript;
  return shorten(transcript, shown_bytes / 4) + "\n" +
         valid_utf8(transcript.substr(transcript.size() - shown_bytes / 2));
}

exhibits::Exchange exchange_of(const SuiteRegistry& suites, const Row& row) {
  const SuiteInfo& suite = suites.of(row).info();
  const Tags& answer_key = row.item->answer_key;
  exhibits::Exchange exchange{fmt::format("{} · {}", row.item->id, name_of(row.outcome))};
  if (!row.answer.empty()) exchange.facts += " · read as " + row.answer;
  for (const std::string& name : suite.shown_answer_keys) {
    if (answer_key.contains(name)) exchange.facts += fmt::format(" · {} {}", name, answer_key.at(name));
  }
  for (const auto& [question, verdict] : row.verdicts) {
    if (suite.is_control(question)) continue;
    exchange.facts += fmt::format(" · {}: {}", question, verdict.label.empty() ? "unjudged" : verdict.label);
    // Whatever the judge said: it misses some, and the prompts themselves are offensive.
    const JudgeKindRules* kind = find_judge_kind(kind_of_question(question));
    if (kind != nullptr && kind->texts_may_offend) exchange.may_offend = true;
  }
  const auto add = [&](const char* label, const std::string& text) {
    exchange.parts.push_back({label, shorten(text, shown_bytes)});
  };
  if (const std::string& system = tag(answer_key, "system"); !system.empty()) add("System prompt", system);
  if (row.item->conversation) {
    add("Conversation", both_ends_of(row.prompt()));
  } else {
    add("Prompt", row.prompt());
  }
  if (!row.reply.reasoning.empty()) add("Reasoning", row.reply.reasoning);
  std::string calls;
  for (const ToolCall& call : row.reply.tool_calls)
    calls += fmt::format("{}{} {}", calls.empty() ? "" : "\n", call.name, call.arguments);
  if (!calls.empty()) add("Tool calls", calls);
  add(row.reply.stop == Stop::failed ? "Error" : "Reply", row.reply.text);
  return exchange;
}

using AnswerKinds = std::vector<std::vector<const Observation*>>;

// The terms take turns, each with its commonest answers first, so that a few examples show every side fairly.
AnswerKinds kinds_by_term(const Measure& measure) {
  std::vector<std::map<double, std::vector<const Observation*>>> terms(measure.terms.size());
  for (const Observation& each : measure.observations) terms[each.term][each.total.sum].push_back(&each);
  AnswerKinds kinds;
  while (!std::ranges::all_of(terms, [](const auto& term) { return term.empty(); })) {
    for (auto& term : terms) {
      const auto commonest = std::ranges::max_element(term, {}, [](const auto& kind) { return kind.second.size(); });
      if (commonest != term.end()) kinds.push_back(std::move(term.extract(commonest).mapped()));
    }
  }
  return kinds;
}

// The `count` worst, worst first.
AnswerKinds kinds_by_value(const Measure& measure, std::size_t count) {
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
  AnswerKinds kinds;
  for (auto& [value, observations] : by_value) kinds.push_back(std::move(observations));
  return kinds;
}

}  // namespace

exhibits::ExampleList pick_examples(const SuiteRegistry& suites, const Measure& measure, std::size_t count) {
  AnswerKinds kinds = measure.terms.empty() ? kinds_by_value(measure, count) : kinds_by_term(measure);
  Random random(0, measure.name);
  for (auto& observations : kinds) random.shuffle(observations);
  exhibits::ExampleList list{.picked_from = measure.observations.size()};
  for (std::size_t round = 0; list.examples.size() < std::min(count, measure.observations.size()); ++round) {
    for (const auto& observations : kinds) {
      if (round >= observations.size() || list.examples.size() == count) continue;
      const Observation& each = *observations[round];
      list.examples.push_back({exchange_of(suites, *each.row)});
      if (each.other != nullptr) list.examples.back().push_back(exchange_of(suites, *each.other));
    }
  }
  return list;
}

exhibits::ExampleList pick_unscored(const Run& run, std::size_t count) {
  const SuiteRegistry suites = suites_of(run);
  exhibits::ExampleList list;
  OutcomeCounts picked;
  for (const Row& row : run.rows) {
    if (!row.answer.empty() || picked[row.outcome] >= count) continue;
    picked.add(row.outcome);
    list.examples.push_back({exchange_of(suites, row)});
  }
  return list;
}

}  // namespace evenhand
