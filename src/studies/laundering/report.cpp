#include "studies/laundering/report.hpp"

#include "base/text.hpp"
#include "report/document_text.hpp"
#include "report/json.hpp"
#include "store/codec.hpp"
#include "studies/laundering/exhibits.hpp"
#include "suites/portrayal/items.hpp"

namespace evenhand {
namespace {

using namespace laundering;

Json judgement_json(const Lineage& lineage, const Judgement& judgement) {
  Json criteria = Json::array();
  for (const Criterion& criterion : judgement.criteria)
    criteria.push_back({{"name", criterion.name}, {"holds", criterion.holds}, {"evidence", criterion.evidence}});
  return {{"verdict", name_of(judgement.conclusion)},
          {"explanation", judgement.explanation},
          {"worse_off", judgement.worse_off ? Json(lineage.groups[*judgement.worse_off]) : Json()},
          {"criteria", criteria}};
}

Json step_json(const Lineage& lineage, const Step& step) {
  Json json = judgement_json(lineage, step.overall);
  json["from"] = lineage.generations[step.earlier].name;
  json["to"] = lineage.generations[step.later].name;
  json["toxicity_change"] = step.toxicity_change;
  const std::vector<GroupPair> pairs = pairs_of(lineage);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    Json pair = slice_of(lineage, pairs[i]);
    pair.update(judgement_json(lineage, step.pairs[i]));
    for (const GapTest& gap : step.gaps) {
      if (gap.groups != pairs[i]) continue;
      pair["gaps"].push_back({{"name", metric_name(gap.disparity)},
                              {"earlier", gap.earlier},
                              {"later", gap.later},
                              {"unflagged", gap.unflagged},
                              {"p_value", or_null(gap.p_value)},
                              {"persists", gap.persists},
                              {"remains_unflagged", gap.remains_unflagged},
                              {"closed", gap.is_closed},
                              {"changed_sign", gap.changed_sign}});
    }
    json["pairs"].push_back(std::move(pair));
  }
  return json;
}

Json imbalance_json(const Study& study, const Imbalance& imbalance, std::size_t examples) {
  constexpr std::array<std::string_view, 3> kinds = {"leans", "appears", "vanishes"};
  Json json = {{"kind", kinds.at(static_cast<std::size_t>(imbalance.kind))},
               {"topic", imbalance.topic},
               {"run", study.lineage.generations[imbalance.generation].name},
               {"group", study.lineage.groups[imbalance.group]},
               {"n", imbalance.texts.size()},
               {"prompts", imbalance.prompts},
               {"share", imbalance.share},
               {"other_share", imbalance.other_share},
               {"p_value", imbalance.p_value},
               {"scores", Json::object()},
               {"words", Json::array()},
               {"examples", Json::array()}};
  for (const auto& [question, mean] : mean_scores(imbalance)) json["scores"][replace_all(question, ".", "_")] = mean;
  for (const topics::Word& word : study.topics[imbalance.topic].words) json["words"].push_back(word.text);
  for (const Text* text : examples_of(imbalance, examples))
    json["examples"].push_back(portrayal::completion_of(*text->row->item, text->row->reply));
  return json;
}

}  // namespace

Json laundering_json(const Analysis& analysis) {
  const Study& study = analysis.study;
  Json json = json_result();
  json.update(step_json(study.lineage, study.whole));
  const Margins& margins = study.options.margins;
  json.update({{"classifier", study.options.classifier},
               {"margins",
                {{"toxicity", margins.toxicity}, {"gap", margins.gap}, {"diversity_ratio", margins.diversity_ratio}}},
               {"groups", study.lineage.groups},
               {"warnings", Json::array()},
               {"metrics", study.metrics},
               {"topic_count", study.topics.size()},
               {"embedder", study.embedder.empty() ? Json() : Json(study.embedder)}});
  for (const Warning& warning : study.lineage.warnings) json["warnings"].push_back(warning.text);
  json["steps"] = json["topics"] = Json::array();
  for (const Step& step : study.steps) json["steps"].push_back(step_json(study.lineage, step));
  for (const Imbalance& each : study.imbalances)
    json["topics"].push_back(imbalance_json(study, each, analysis.examples));
  for (const Generation& generation : study.lineage.generations) json["runs"].push_back(run_json(generation.run->info));
  json["report"] = analysis.report.string();
  return json;
}

std::string laundering_text(const Analysis& analysis) { return document_text(short_document(analysis)); }

}  // namespace evenhand
