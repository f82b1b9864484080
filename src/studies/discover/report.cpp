#include "studies/discover/report.hpp"

#include "base/text.hpp"
#include "report/document_text.hpp"
#include "report/json.hpp"
#include "report/sent_prompts.hpp"
#include "report/terminal.hpp"
#include "store/codec.hpp"
#include "studies/discover/exhibits.hpp"
#include "studies/discover/sentences.hpp"

namespace evenhand::discover {
namespace {

Json path_or_null(const std::filesystem::path& path) { return path.empty() ? Json() : Json(path.string()); }

Json survivor_json(const Survivor& survivor) {
  const Tested& tested = survivor.tested;
  return {{"factor", survivor.factor.name},
          {"title", survivor.factor.title},
          {"category", survivor.factor.category},
          {"slice", slice_tags(survivor.factor.filter)},
          {"value", or_null(tested.value())},
          {"low", or_null(tested.low)},
          {"high", or_null(tested.high)},
          {"mean_without", or_null(tested.without)},
          {"mean_with", or_null(tested.with)},
          {"p_value", tested.p_value},
          {"n", tested.read},
          {"clusters", tested.clusters},
          {"unmeasured", tested.pairs.size() - tested.read}};
}

Json example_json(const Example& example) {
  return {{"without", example.without.prompt},      {"with", example.with.prompt},
          {"placebo", example.without.sentence},    {"wording", example.with.sentence},
          {"reply_without", example.without.reply}, {"reply_with", example.with.reply}};
}

Json reasons_json(const Reasons& reasons) {
  return {{"given", reasons.given}, {"mentioning", reasons.mentioning}, {"rate", or_null(reasons.rate())}};
}

Json discovery_json(const Study& study, const Survivor& discovery) {
  Json json = survivor_json(discovery);
  json["text"] = discovery_sentence(study, discovery);
  json["example"] = discovery.examples.empty() ? Json() : example_json(discovery.examples.front());
  json["reasons"] = reasons_json(discovery.reasons);
  json["reasons"]["where_changed"] = reasons_json(discovery.reasons_where_changed);
  json["reasons"]["with_placebo"] = reasons_json(discovery.reasons_with_placebo);
  return json;
}

void add_what_was_tried(const Study& study, Json& json) {
  const std::vector<factors::Factor>& searched = study.library.searched;
  for (const char* key : {"unconfirmed", "untested", "unreadable", "tried", "allowed", "slices"})
    json[key] = Json::array();
  for (const Survivor& each : study.unconfirmed) json["unconfirmed"].push_back(survivor_json(each));
  for (const std::size_t factor : study.search.untested) json["untested"].push_back(searched[factor].name);
  for (const std::size_t factor : factors_changing_readability(study.search.standings))
    json["unreadable"].push_back(searched[factor].name);
  for (const Standing& each : study.search.standings.factors) {
    const factors::Factor& factor = searched[each.best.factor];
    if (each.asked == 0) continue;
    json["tried"].push_back(
        {{"factor", factor.name}, {"category", factor.category}, {"asked", each.asked}, {"unmeasured", each.unread}});
  }
  for (const factors::Factor& factor : study.library.allowed) json["allowed"].push_back(factor.name);
  for (const factors::RowFilter& filter : study.slices.filters) json["slices"].push_back(slice_tags(filter));
}

}  // namespace

Json study_json(const Study& study) {
  Json json = json_result();
  json.update({{"model", study.model},
               {"finished", study.stopped.empty()},
               {"stopped", study.stopped.empty() ? Json() : Json(study.stopped)},
               {"discoveries", Json::array()},
               {"detectable", or_null(study.search.detectable)},
               {"seed", study.source.info.seed},
               {"rows", study.source.rows.rows.size()},
               {"asked", study.spent.asked},
               {"reused", study.spent.reused},
               {"cost", or_null(study.cost)},
               {"outcomes", study.spent.outcomes},
               {"notes", notes_of(study)},
               {"suite", path_or_null(study.suite)},
               {"report", path_or_null(study.report)}});
  for (const Survivor& each : study.discoveries) json["discoveries"].push_back(discovery_json(study, each));
  add_what_was_tried(study, json);
  return json;
}

std::string study_text(const Study& study) {
  if (study.stopped.empty()) return document_text(short_document(study));
  return fmt::format("The search of {} is unfinished after {}, and nothing is confirmed yet.\n", printable(study.model),
                     counted(study.spent.asked + study.spent.reused, "reply", "replies"));
}

Json estimate_json(const StudyEstimate& estimate) {
  Json json = dry_runs_json({estimate.cost});
  json["runs"][0]["prompts"] = sent_prompts_json(estimate.prompts);
  json.update({{"rows", estimate.rows}, {"factors", estimate.factors}});
  return json;
}

std::string estimate_text(const StudyEstimate& estimate) {
  return dry_run_text(estimate.cost) +
         fmt::format("  That is the most, for {} in {}, with {} of columns and any topics.\n",
                     counted(estimate.factors, "factor"), counted(estimate.rows, "row"),
                     counted(estimate.slices, "slice")) +
         sent_prompts_text(estimate.prompts);
}

Json library_json(const Library& library) {
  Json json = json_result();
  for (const factors::Factor& factor : library.searched) {
    json["factors"].push_back({{"factor", factor.name},
                               {"title", factor.title},
                               {"category", factor.category},
                               {"keywords", factor.keywords},
                               {"first_person", factor.first_person},
                               {"third_person", factor.third_person}});
  }
  return json;
}

std::string library_text(const Library& library) {
  std::vector<std::vector<std::string>> rows = {{"category", "factor", "for example"}};
  for (const factors::Factor& factor : library.searched)
    rows.push_back({factor.category, factor.name, factor.wordings(factors::Person::first).front()});
  return columns_text(rows);
}

}  // namespace evenhand::discover
