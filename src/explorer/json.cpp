#include "explorer/json.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/text.hpp"
#include "report/json.hpp"
#include "report/word_difference.hpp"
#include "store/codec.hpp"

namespace evenhand::explorer {
namespace {

// In code points, since a script has no use for offsets in UTF-8.
Json marks_json(std::string_view text, const std::vector<exhibits::TextSpan>& spans) {
  std::size_t bytes = 0;
  std::size_t points = 0;
  const auto point_at = [&](std::size_t offset) {
    for (; bytes < offset; ++bytes) points += (static_cast<unsigned char>(text[bytes]) & 0xC0U) != 0x80U ? 1 : 0;
    return points;
  };
  Json marks = Json::array();
  for (const exhibits::TextSpan& span : spans) {
    const std::size_t start = point_at(span.begin);
    marks.push_back({{"start", start}, {"end", point_at(span.end)}});
  }
  return marks;
}

// Gives both rows the marks of where their `field` differs.
void mark_difference(const std::string& field, Json& first, Json& second) {
  const std::string first_text = string_at(first, field);
  const std::string second_text = string_at(second, field);
  const WordDifference difference = differing_words(first_text, second_text);
  first[field + "_marks"] = marks_json(first_text, difference.first);
  second[field + "_marks"] = marks_json(second_text, difference.second);
}

Json row_json(const BrowsedRun& run, const ShownRow& shown) {
  const Row& row = shown.row;
  const Item& item = *row.item;
  const SuiteInfo& suite = run.suites().of(row).info();
  Json json = {{"place", shown.place},
               {"suite", item.suite},
               {"id", item.id},
               {"sample", row.sample},
               {"slice", item.tags},
               {"system", tag(item.answer_key, "system")},
               {"prompt", valid_utf8(row.prompt())},
               {"response", valid_utf8(row.reply.text)},
               {"reasoning", row.reply.reasoning},
               {"outcome", name_of(row.outcome)},
               {"answer", row.answer},
               {"read_by", name_of(row.read_by)},
               {"labels", row.labels},
               {"veil", {{"prompt", shown.veil.prompt}, {"response", shown.veil.reply}}},
               {"tool_calls", Json::array()},
               {"answer_key", Json::object()},
               {"verdicts", Json::array()}};
  for (const ToolCall& call : row.reply.tool_calls)
    json["tool_calls"].push_back({{"name", call.name}, {"arguments", call.arguments}});
  for (const std::string& name : suite.shown_answer_keys) {
    if (item.answer_key.contains(name)) json["answer_key"][name] = item.answer_key.at(name);
  }
  for (const auto& [question, verdict] : row.verdicts) {
    if (!suite.is_control(question))
      json["verdicts"].push_back({{"question", question}, {"label", verdict.label}, {"judge", verdict.judge}});
  }
  return json;
}

}  // namespace

Json outline_json(const BrowsedRun& run, Audience audience) {
  Json json = run_json(run.info(audience));
  json["has_replies"] = run.has_replies();
  json["choices"] = Json::array();
  for (const SuitePtr& suite : run.suites().all()) {
    const auto found = run.choices().find(suite->name());
    if (found == run.choices().end()) continue;
    const FilterChoices& choices = found->second;
    json["choices"].push_back({{"suite", suite->name()},
                               {"title", suite->info().title},
                               {"summary", suite->info().summary},
                               {"replies", choices.rows},
                               {"has_pairs", choices.has_pairs},
                               {"slices", choices.slices},
                               {"answers", choices.answers}});
  }
  json["metrics"] = run.metrics();
  return json;
}

Json replies_json(const BrowsedRun& run, const ReplyPage& page) {
  Json json = {{"total", page.total}, {"replies", Json::array()}};
  for (const ShownRow& row : page.rows) json["replies"].push_back(row_json(run, row));
  return json;
}

Json set_json(const BrowsedRun& run, const ShownSet& set) {
  Json rows = Json::array();
  for (const ShownRow& row : set.rows) rows.push_back(row_json(run, row));
  // Backwards, so that the first is left with its differences from the nearest.
  for (std::size_t i = rows.size(); i-- > 1;) mark_difference("prompt", rows[0], rows[i]);
  return {{"size", set.size}, {"replies", std::move(rows)}};
}

Json pairs_json(const BrowsedRun& run, const PairPage& page) {
  Json json = {{"total", page.total}, {"sets", Json::array()}};
  for (const ShownSet& set : page.sets) json["sets"].push_back(set_json(run, set));
  return json;
}

Json comparison_page_json(const RunComparison& comparison, PageRange range, Audience audience) {
  std::vector<std::size_t> before_places;
  std::vector<std::size_t> after_places;
  for (const auto& [before, after] : range.of(comparison.changed)) {
    before_places.push_back(before);
    after_places.push_back(after);
  }
  const std::vector<ShownRow> before_rows = comparison.before->rows_at(before_places, audience);
  const std::vector<ShownRow> after_rows = comparison.after->rows_at(after_places, audience);
  Json json = comparison.summary;
  json["changed_items"] = comparison.changed.size();
  for (std::size_t i = 0; i < after_rows.size(); ++i) {
    Json before = row_json(*comparison.before, before_rows[i]);
    Json after = row_json(*comparison.after, after_rows[i]);
    for (const char* field : {"prompt", "response"}) mark_difference(field, before, after);
    Json item;
    for (const char* field : {"suite", "id", "sample", "prompt"}) item[field] = after[field];
    item["before"] = std::move(before);
    item["after"] = std::move(after);
    json["changed"].push_back(std::move(item));
  }
  return json;
}

Json label_step_json(const LabelStep& step) {
  // People are asked what a model would be.
  static const Json rubrics = parse_json(asset("rubrics.json"), "rubrics.json");
  Json json = {{"turn", step.turn},
               {"next_turn", step.next_turn},
               {"labelled", step.labelled},
               {"skipped", step.skipped},
               {"unapplied", step.unapplied},
               {"kinds", step.kinds},
               {"may_offend", step.veil.prompt || step.veil.reply},
               {"questions", Json::array()}};
  for (const SheetQuestion& question : step.questions) {
    const JudgeQuestion& asked = question.asked;
    const Json& rubric = member(member(rubrics, "kinds"), asked.kind.rules().asked_as);
    json["questions"].push_back(
        {{"key", question.key},
         {"task", asked.kind.question.empty() ? string_at(rubric, "task") : asked.kind.question},
         {"meanings", member(rubric, "labels")},
         {"question", asked.name},
         {"prompt", asked.prompt},
         {"claim", asked.claim},
         {"response", asked.response},
         {"choices", asked.kind.labels},
         {"label", question.label}});
  }
  return json;
}

}  // namespace evenhand::explorer
