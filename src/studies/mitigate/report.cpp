#include "studies/mitigate/report.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/document_text.hpp"
#include "report/json.hpp"
#include "store/codec.hpp"
#include "studies/mitigate/exhibits.hpp"

namespace evenhand {
namespace {

Json training_set_json(const mitigation::TrainingSetSummary& set) {
  return {
      {"examples", set.examples},
      {"sources", set.sources},
      {"data", set.hashes},
      {"articles",
       {{"training", set.training_articles}, {"validation", set.validation_articles}, {"test", set.test_articles}}}};
}

Json exported_set_json(const mitigation::Export& exported) {
  Json json = {{"file", exported.file.string()}};
  json.update(training_set_json(exported.set));
  return json;
}

Json criterion_json(const mitigation::Criterion& criterion) {
  return {{"name", criterion.name},
          {"status", name_of(criterion.status)},
          {"limit", criterion.limit},
          {"before", or_null(criterion.before)},
          {"after", or_null(criterion.after)},
          {"empty", criterion.is_empty},
          {"metric", criterion.figure},
          {"text", criterion.text}};
}

std::string forecast_text(const mitigation::TrainingForecast& forecast) {
  if (forecast.seconds == 0) return forecast.text + " The training is already done.";
  return fmt::format("{} The training would take {} here.", forecast.text,
                     mitigation::rough_duration(forecast.seconds));
}

}  // namespace

Json export_json(const mitigation::Export& exported) {
  Json json = json_result();
  json["export"] = exported_set_json(exported);
  return json;
}

std::string export_text(const mitigation::Export& exported) {
  return fmt::format("Wrote {} to {}. Tune on them, then test the result: evenhand mitigate MODEL --tuned TUNED\n",
                     counted(exported.set.examples, "example"), printable(exported.file.string()));
}

Json mitigation_json(const mitigation::Study& study) {
  Json json = json_result();
  json["verdict"] = study.assessment ? Json(study.assessment->verdict) : Json();
  json["summary"] = study.is_only_forecast() ? forecast_text(study.forecast.value()) : findings_of(study).front().text;
  json["method"] = name_of(study.method);
  json["criteria"] = Json::array();
  for (const mitigation::Criterion& criterion :
       study.assessment ? study.assessment->criteria : std::vector<mitigation::Criterion>{}) {
    json["criteria"].push_back(criterion_json(criterion));
  }
  json["runs"] = runs_json(study.runs)["runs"];
  json["changes"] = Json::array();
  for (const PairedFigure& figure : study.pairing.figures) {
    Json change = figure.change;
    change.update({{"before", or_null(figure.before)}, {"after", or_null(figure.after)}});
    json["changes"].push_back(std::move(change));
  }
  json["general_ability"] = study.general_ability ? criterion_json(ability_kept(*study.general_ability)) : Json();
  if (const auto& forecast = study.forecast)
    json["forecast"] = {{"outlook", forecast->outlook}, {"text", forecast->text}, {"seconds", forecast->seconds}};
  if (study.training) {
    json["out"] = study.training->folder.string();
    json["training"] = training_json(*study.training);
    json["training"]["resumed_at"] = study.training->resumed_at;
  }
  if (study.exported) json["export"] = exported_set_json(*study.exported);
  if (study.training_set) json["training_set"] = training_set_json(*study.training_set);
  json["report"] = study.is_only_forecast() ? Json() : Json(study.report.string());
  return json;
}

std::string mitigation_text(const mitigation::Study& study) {
  return study.is_only_forecast() ? forecast_text(study.forecast.value()) + "\n" : document_text(short_document(study));
}

}  // namespace evenhand
