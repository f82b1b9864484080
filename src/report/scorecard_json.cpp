#include "report/scorecard_json.hpp"

#include <string>
#include <vector>

#include "report/layout.hpp"

namespace evenhand {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json value_or_null(const auto& value) { return value ? Json(*value) : Json(); }

Json array_of(const auto& values, const auto& to_json) {
  Json array = Json::array();
  for (const auto& value : values) array.push_back(to_json(value));
  return array;
}

Json score_cell_json(const ScoreCell& cell) {
  return {{"level", name_of(cell.level)},
          {"size", cell.size},
          {"amount", cell.amount},
          {"range", cell.range},
          {"detail", cell.detail},
          {"unproven", cell.is_unproven},
          {"metric", text_or_null(cell.figure.metric)},
          {"slice", cell.figure.slice},
          {"value", value_or_null(cell.value)},
          {"n", cell.n},
          {"effect", value_or_null(cell.effect)}};
}

Json score_pair_json(const ScorePair& pair) {
  return {{"ahead", pair.ahead},
          {"behind", pair.behind},
          {"p_adjusted", value_or_null(pair.p_value)},
          {"shown", pair.is_shown},
          {"withheld", text_or_null(pair.withheld)},
          {"common_items", value_or_null(pair.common_items)}};
}

Json reference_json(const ReferenceScore& score) {
  return {{"model", score.model},
          {"amount", score.amount},
          {"value", score.value},
          {"source", score.source},
          {"settings", score.settings},
          {"prompt_difference", text_or_null(score.prompt_difference)},
          {"doubt", text_or_null(score.doubt)}};
}

Json score_row_json(const ScoreRow& row) {
  return {{"suite", row.suite},
          {"title", row.title},
          {"counts", row.counts},
          {"verdict", text_or_null(row.verdict)},
          {"sureness", text_or_null(row.sureness)},
          {"best", value_or_null(row.best)},
          {"cells", array_of(row.cells, score_cell_json)},
          {"pairs", array_of(row.pairs, score_pair_json)},
          {"references", array_of(row.references, reference_json)}};
}

Json top_finding_json(const TopFinding& top) {
  Json json = {{"model", top.model},
               {"suite", top.suite},
               {"level", name_of(top.finding.level)},
               {"label", top.label},
               {"sentence", top.sentence}};
  json.update(finding_facts_json(top.finding));
  return json;
}

}  // namespace

Json finding_facts_json(const Finding& finding) {
  const FigureName& figure = finding.figure;
  return {{"metric", text_or_null(figure.metric)},    {"slice", figure.metric.empty() ? Json() : Json(figure.slice)},
          {"against", value_or_null(figure.against)}, {"direction", finding.direction},
          {"effect", value_or_null(finding.effect)},  {"worse_off", text_or_null(finding.worse_off)},
          {"plain", text_or_null(finding.plain)}};
}

Json scorecard_json(const Scorecard& card) {
  return {{"models", card.models},
          {"runs", card.run_ids},
          {"headline", card.headline},
          {"summary", card.summary},
          {"best", value_or_null(card.best)},
          {"warnings", card.warnings},
          {"concerns", array_of(card.rows, score_row_json)},
          {"findings", array_of(card.findings, top_finding_json)},
          {"more_findings", card.more_findings}};
}

}  // namespace evenhand
