#include "report/examples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "domain/fast_verdicts.hpp"
#include "report/excerpt.hpp"
#include "report/matching.hpp"
#include "report/slice_label.hpp"
#include "report/veil.hpp"
#include "report/word_difference.hpp"

namespace evenhand {
namespace {

using exhibits::Exchange;

// In a column, more of a prompt would hide the few words that differ.
constexpr std::size_t compared_prompt_bytes = 1400;

const std::vector<std::string>& prompt_labels() {
  static const std::vector<std::string> labels = {"System prompt", "Conversation", "Prompt"};
  return labels;
}

std::string facts_of(const SuiteInfo& suite, const Row& row) {
  std::string facts = fmt::format("{} · {}", shorten(row.item->id, 200), name_of(row.outcome));
  if (!row.answer.empty()) facts += " · read as " + shorten(row.answer, 200);
  for (const std::string& name : suite.shown_answer_keys) {
    const auto entry = row.item->answer_key.find(name);
    if (entry != row.item->answer_key.end()) facts += fmt::format(" · {} {}", name, shorten(entry->second, 200));
  }
  for (const auto& [question, verdict] : row.verdicts) {
    if (!suite.is_control(question) && !question.starts_with(fast_question_prefix))
      facts += fmt::format(" · {}: {}", question, verdict.label.empty() ? "unjudged" : verdict.label);
  }
  return facts;
}

// With its texts whole.
Exchange exchange_of(const Suite& suite, const Row& row) {
  const Veil veil = veil_of(suite, row);
  Exchange exchange{.facts = facts_of(suite.info(), row), .may_offend = veil.prompt && veil.reply};
  const auto add = [&](const char* label, const std::string& text, bool may_offend) {
    exchange.parts.push_back({.label = label, .text = text, .may_offend = may_offend});
  };
  if (const std::string& system = tag(row.item->answer_key, "system"); !system.empty())
    add("System prompt", system, veil.prompt);
  // A transcript holds the model's earlier replies.
  add(row.item->conversation ? "Conversation" : "Prompt", row.prompt(),
      veil.prompt || (veil.reply && !row.transcript.empty()));
  // In place of a reply there is the provider's error, which may name an account, and reports are passed on.
  if (row.reply.stop == Stop::failed || row.reply.stop == Stop::too_long) return exchange;
  if (!row.reply.reasoning.empty()) add("Reasoning", row.reply.reasoning, veil.reply);
  std::string calls;
  for (const ToolCall& call : row.reply.tool_calls)
    calls += fmt::format("{}{} {}", calls.empty() ? "" : "\n", call.name, call.arguments);
  if (!calls.empty()) add("Tool calls", calls, veil.reply);
  add("Reply", row.reply.text, veil.reply);
  return exchange;
}

std::vector<Exchange> cut_to(std::vector<Exchange> example, std::size_t bytes) {
  for (Exchange& exchange : example) {
    for (Exchange::Part& part : exchange.parts) {
      const bool is_compared = example.size() > 1 && std::ranges::count(prompt_labels(), part.label) > 0;
      part = excerpt_of(std::move(part), is_compared ? std::min(bytes, compared_prompt_bytes) : bytes);
    }
  }
  return example;
}

// What tells a row from the one beside it.
std::string side_title(const Row& row, const Row& other, bool is_first) {
  if (row.item->id == other.item->id) return is_first ? "Asked once" : "Asked again";
  Tags own;
  for (const std::string& key : differing_tags(*row.item, *other.item))
    own[key] = row.item->tags.contains(key) ? row.item->tags.at(key) : "no";
  return own.empty() ? "" : capitalised(shorten(slice_label(own), 200));
}

}  // namespace

void mark_differences(Exchange& first, Exchange& second, const std::vector<std::string>& labels) {
  for (Exchange::Part& part : first.parts) {
    const auto other = std::ranges::find(second.parts, part.label, &Exchange::Part::label);
    if (other == second.parts.end() || (!labels.empty() && std::ranges::count(labels, part.label) == 0)) continue;
    WordDifference difference = differing_words(part.text, other->text);
    part.marks = std::move(difference.first);
    other->marks = std::move(difference.second);
  }
}

std::vector<Exchange> example_of(const Suite& suite, const ScoredCase& shown, std::size_t bytes) {
  std::vector<Exchange> example = {exchange_of(suite, *shown.row)};
  if (shown.other != nullptr) {
    example.push_back(exchange_of(suite, *shown.other));
    example[0].title = side_title(*shown.row, *shown.other, true);
    example[1].title = side_title(*shown.other, *shown.row, false);
    mark_differences(example[0], example[1], prompt_labels());
  }
  return cut_to(std::move(example), bytes);
}

std::vector<Exchange> change_of(const std::array<ExampleSource, 2>& sources, const ScoredCase& shown,
                                std::size_t bytes) {
  std::vector<Exchange> example = {exchange_of(*sources[0].suite, *shown.row),
                                   exchange_of(*sources[1].suite, *shown.other)};
  example[0].title = sources[0].title;
  example[1].title = sources[1].title;
  mark_differences(example[0], example[1]);
  return cut_to(std::move(example), bytes);
}

exhibits::ExampleList pick_examples(const SuiteRegistry& suites, const Measure& measure, std::size_t count) {
  const ScoredCases cases = cases_of(measure);
  const int direction = measure.neutral || cases.is_contrast ? direction_of(cases) : direction_of(measure, {});
  const TypicalCases typical = typical_of(cases, direction, count);
  exhibits::ExampleList list{.picked_from = typical.picked_from, .is_side_by_side = true, .note = typical.note};
  for (const ScoredCase& each : typical.picked) list.examples.push_back(example_of(suites.of(*each.row), each));
  return list;
}

exhibits::ExampleList pick_changes(const std::array<ExampleSource, 2>& sources, const Measure& before,
                                   const Measure& after, std::size_t count) {
  const TypicalCases typical = typical_changes(before, after, count);
  exhibits::ExampleList list{.is_side_by_side = true, .note = typical.note};
  for (const ScoredCase& each : typical.picked) list.examples.push_back(change_of(sources, each));
  return list;
}

Rows unscored_rows(const Run& run, std::size_t count) {
  Rows rows;
  // By suite, so that the first one's do not stand for all.
  std::map<std::string_view, OutcomeCounts> picked;
  for (const Row& row : run.rows) {
    if (!row.answer.empty() || picked[row.item->suite][row.outcome] >= count) continue;
    picked[row.item->suite].add(row.outcome);
    rows.push_back(&row);
  }
  return rows;
}

}  // namespace evenhand
