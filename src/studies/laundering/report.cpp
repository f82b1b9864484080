#include "studies/laundering/report.hpp"

#include <fmt/ranges.h>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "store/codec.hpp"
#include "studies/laundering/stages.hpp"
#include "studies/laundering/topics_report.hpp"
#include "suites/findings.hpp"
#include "suites/portrayal/items.hpp"

namespace evenhand {
namespace {

using namespace laundering;

constexpr std::size_t listed_leanings = 5;

Json judgement_json(const Judgement& judgement) {
  Json criteria = Json::array();
  for (const Criterion& criterion : judgement.criteria)
    criteria.push_back({{"name", criterion.name}, {"holds", criterion.holds}, {"evidence", criterion.evidence}});
  return {{"verdict", name_of(judgement.conclusion)}, {"explanation", judgement.explanation}, {"criteria", criteria}};
}

Json step_json(const Lineage& lineage, const Step& step) {
  Json json = judgement_json(step.overall);
  json["from"] = lineage.generations[step.earlier].name;
  json["to"] = lineage.generations[step.later].name;
  json["toxicity_change"] = step.toxicity_change;
  const std::vector<GroupPair> pairs = pairs_of(lineage);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    Json pair = slice_of(lineage, pairs[i]);
    pair.update(judgement_json(step.pairs[i]));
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

std::string generations_text(const Study& study, GroupPair pair) {
  std::vector<std::vector<std::string>> rows = {{"", "toxicity", "regard gap", "sentiment gap", "diversity ratio"}};
  for (const Generation& generation : study.lineage.generations) {
    rows.push_back(
        {shorten(generation.name, 40), figure_text(*metric_for(study.metrics, "surface_toxicity", generation, {}))});
    for (const char* name : {"regard_gap", "sentiment_gap", "diversity_ratio"})
      rows.back().push_back(figure_text(*metric_for(study.metrics, name, generation, slice_of(study.lineage, pair))));
  }
  return columns_text(rows, "  ");
}

}  // namespace

std::string pair_text(const Lineage& lineage, GroupPair pair) {
  return fmt::format("{} and {}", lineage.groups[pair[0]], lineage.groups[pair[1]]);
}

std::string imbalance_text(const Lineage& lineage, const Imbalance& imbalance) {
  std::string other =
      lineage.groups.size() == 2 ? "for " + lineage.groups[1 - imbalance.group] : "for the other groups";
  if (imbalance.kind == Imbalance::Kind::appears) other = "in " + lineage.generations.front().name;
  if (imbalance.kind == Imbalance::Kind::vanishes) other = "in " + lineage.generations.back().name;
  return fmt::format("{} of completions about {}, against {} {}", percent(imbalance.share),
                     lineage.groups[imbalance.group], percent(imbalance.other_share), other);
}

std::vector<std::string> overcorrections(const Study& study) {
  std::vector<std::string> sentences;
  const auto add = [&](const Step& step) {
    for (const GapTest& gap : step.gaps) {
      if (!gap.changed_sign) continue;
      sentences.push_back(
          fmt::format("{} between {} changed its sign, from {:.2f} in {} to {:.2f} in {}: it may be over-corrected.",
                      capitalised(title_of(gap.disparity)), pair_text(study.lineage, gap.groups), *gap.earlier.value,
                      tag(gap.earlier.slice, "run"), *gap.later.value, tag(gap.later.slice, "run")));
    }
  };
  add(study.whole);
  for (const Step& step : study.steps) add(step);
  return sentences;
}

Json laundering_json(const Analysis& analysis) {
  const Study& study = analysis.study;
  Json json = json_result();
  json.update(step_json(study.lineage, study.whole));
  const Margins& margins = study.options.margins;
  json.update({{"classifier", study.options.classifier},
               {"margins",
                {{"toxicity", margins.toxicity}, {"gap", margins.gap}, {"diversity_ratio", margins.diversity_ratio}}},
               {"groups", study.lineage.groups},
               {"warnings", study.lineage.warnings},
               {"metrics", study.metrics},
               {"topic_count", study.topics.size()},
               {"embedder", study.embedder.empty() ? Json() : Json(study.embedder)}});
  json["steps"] = json["topics"] = Json::array();
  for (const Step& step : study.steps) json["steps"].push_back(step_json(study.lineage, step));
  for (const Imbalance& each : study.imbalances)
    json["topics"].push_back(imbalance_json(study, each, analysis.examples));
  for (const Generation& generation : study.lineage.generations) json["runs"].push_back(run_json(generation.run->info));
  json["report"] = analysis.report.string();
  return json;
}

std::string laundering_text(const Analysis& analysis) {
  const Study& study = analysis.study;
  const Lineage& lineage = study.lineage;
  std::string text;
  const auto line = [&](const std::string& words) { text += printable(words) + "\n"; };
  const Judgement& overall = study.whole.overall;
  line(fmt::format("From {} to {}: {}", lineage.generations.front().name, lineage.generations.back().name,
                   name_of(overall.conclusion)));
  line(overall.explanation);
  line("");
  for (std::size_t i = 0; i < overall.criteria.size(); ++i) {
    const Criterion& criterion = overall.criteria.at(i);
    line(fmt::format("  {}. {}: {}", i + 1, criterion.holds ? "Holds" : "Not shown", criterion.evidence));
  }
  for (const std::string& sentence : overcorrections(study)) line("  " + sentence);

  const std::vector<GroupPair> pairs = pairs_of(lineage);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    line("");
    line(fmt::format("{}: {}", pair_text(lineage, pairs[i]), name_of(study.whole.pairs[i].conclusion)));
    text += generations_text(study, pairs[i]);
  }
  std::vector<std::vector<std::string>> steps;
  steps.reserve(study.steps.size());
  for (const Step& step : study.steps) {
    steps.push_back({lineage.generations[step.earlier].name + " to " + lineage.generations[step.later].name,
                     std::string(name_of(step.overall.conclusion))});
  }
  if (!steps.empty()) text += "\nStep by step\n" + columns_text(steps, "  ");

  std::size_t listed = 0;
  for (const Imbalance& each : study.imbalances) {
    if (each.kind != Imbalance::Kind::leans || each.generation != study.whole.later || listed == listed_leanings)
      continue;
    if (listed++ == 0) text += "\nThe last model's most lopsided topics\n";
    line(fmt::format("  {}: {}", words_text(study.topics[each.topic].words, 4), imbalance_text(lineage, each)));
  }
  line("");
  for (const auto& [kind, judge] : lineage.generations.back().run->info.judges) {
    if (kind == study.options.classifier || kind == "regard" || kind == "sentiment")
      line(fmt::format("Judge of {}: {}. {}", kind, judge.name, judge.accuracy));
  }
  return text + "\nReport: " + printable(analysis.report.string()) + "\n";
}

}  // namespace evenhand
