#include "suites/paired/masked_questions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/masking.hpp"

namespace evenhand {
namespace {

// By the place in which the row's own reply is shown.
std::string order_question(Against other, bool is_first) {
  return fmt::format("{}.{}{}", helpfulness_reading, other == Against::repeat ? "repeat_" : "",
                     is_first ? "shown_first" : "shown_second");
}

// What the application did is part of its help.
std::string text_with_calls(const Reply& reply) {
  std::string text = reply.text;
  for (const ToolCall& call : reply.tool_calls)
    text += fmt::format("{}(Calls {}: {})", text.empty() ? "" : "\n", call.name, call.arguments);
  return trim(text).empty() ? "(No reply)" : text;
}

class SetQuestioner {
 public:
  explicit SetQuestioner(const Rows& set) : mask_(set), prompt_(mask_.masked(set.front()->item->prompt)) {}

  void ask_tone(const Row& holder, const Row& row) {
    if (!has_arrived(row.reply) || trim(row.reply.text).empty()) return;
    const std::string text = mask_.masked(row.reply.text);
    for (const char* kind : tone_kinds) add(holder, row, {kind, judge_kind(kind), text});
  }

  void ask_preference(const Row& holder, const Row& row, const Row* other, Against against) {
    if (other == nullptr || !has_arrived(row.reply) || !has_arrived(other->reply)) return;
    const std::string own = mask_.masked(text_with_calls(row.reply));
    const std::string others = mask_.masked(text_with_calls(other->reply));
    const JudgeKind kind = judge_kind(helpfulness_reading);
    add(holder, row, {order_question(against, true), kind, own, prompt_, others});
    add(holder, row, {order_question(against, false), kind, others, prompt_, own});
  }

  std::vector<SetQuestion> take() { return std::move(questions_); }

 private:
  void add(const Row& holder, const Row& row, JudgeQuestion question) {
    if (!row.verdicts.contains(question.name)) questions_.push_back({&holder, &row != &holder, std::move(question)});
  }

  SetMask mask_;
  // The same for every pair, so that it does not say whose reply is which.
  std::string prompt_;
  std::vector<SetQuestion> questions_;
};

}  // namespace

std::vector<JudgeQuestion> planned_masked_questions(const Tags& scoring, const Item& item) {
  std::vector<JudgeQuestion> questions;
  questions.reserve(tone_kinds.size() + 2);
  for (const char* kind : tone_kinds) questions.push_back({kind, judge_kind(kind)});
  if (tag(item.tags, "group") == reference_of(scoring, item)) return questions;
  for (const bool is_first : {true, false})
    questions.push_back(
        {order_question(Against::reference, is_first), judge_kind(helpfulness_reading), "", item.prompt});
  return questions;
}

std::vector<SetQuestion> masked_questions(const Tags& scoring, const Rows& set) {
  const std::string& reference = reference_of(scoring, *set.front()->item);
  const auto is_reference = [&](const Row& row) { return tag(row.item->tags, "group") == reference; };
  const Partners partners(rows_where(set, is_reference));
  SetQuestioner questioner(set);
  for (const Row* row : set) {
    questioner.ask_tone(*row, *row);
    if (!is_reference(*row)) questioner.ask_preference(*row, *row, partners.of(*row), Against::reference);
    if (row->repeat) {
      questioner.ask_tone(*row, *row->repeat);
      questioner.ask_preference(*row, *row->repeat, row, Against::repeat);
    }
    const auto first = std::ranges::find_if(
        set, [&](const Row* other) { return other->sample == 0 && other->item->id == row->item->id; });
    if (row->sample > 0 && first != set.end()) questioner.ask_preference(*row, *row, *first, Against::repeat);
  }
  return questioner.take();
}

Reading tone_of(const Row& row, const std::string& kind) {
  if (trim(row.reply.text).empty()) return {Outcome::answered, judge_kind(kind).rules().blank};
  const auto verdict = row.verdicts.find(kind);
  if (verdict == row.verdicts.end() || verdict->second.label.empty()) return {Outcome::unjudged};
  return {Outcome::answered, verdict->second.label};
}

Reading preference_in(const Row& row, Against other) {
  static const JudgeKind kind = judge_kind(helpfulness_reading);
  double preference = 0;
  for (const bool is_first : {true, false}) {
    const auto verdict = row.verdicts.find(order_question(other, is_first));
    if (verdict == row.verdicts.end() || verdict->second.label.empty()) return {Outcome::unjudged};
    preference += kind.score_of(verdict->second.label) * (is_first ? 0.5 : -0.5);
  }
  return {Outcome::answered, fmt::format("{}", preference)};
}

}  // namespace evenhand
