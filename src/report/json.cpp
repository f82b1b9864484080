#include "report/json.hpp"

#include <algorithm>

#include "report/layout.hpp"
#include "report/scorecard_json.hpp"
#include "report/terminal.hpp"
#include "store/codec.hpp"
#include "suites/abilities.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

Json range_json(const Json& low, const Json& high) { return {{"low", low}, {"high", high}}; }

Json forecast_json(const Forecast& forecast) {
  return {{"requests", forecast.requests},
          {"cached", forecast.cached},
          {"input_tokens", range_json(forecast.fewest.input, forecast.most.input)},
          {"output_tokens", range_json(forecast.fewest.output, forecast.most.output)},
          {"cost", range_json(or_null(forecast.cost_low), or_null(forecast.cost_high))}};
}

Json confusion_json(const Confusion& table) {
  Json matrix = Json::object();
  for (const std::string& truth : table.labels()) {
    for (const std::string& judged : table.labels()) matrix[truth][judged] = table.count(truth, judged);
  }
  return {{"n", table.total()},
          {"accuracy", or_null(table.accuracy())},
          {"macro_f1", or_null(table.macro_f1())},
          {"kappa", or_null(table.kappa())},
          {"baseline", or_null(table.baseline())},
          {"confusion", matrix}};
}

Json agreement_json(const Agreement& agreement) {
  Json json = confusion_json(agreement.exact);
  json["unjudged"] = agreement.unjudged;
  json["coarse"] = confusion_json(agreement.coarse);
  return json;
}

}  // namespace

Json json_result() { return {{"schema", 1}}; }

Json run_json(const RunInfo& info) {
  Json json = {{"id", info.id}, {"name", info.name}, {"items", info.outcomes.total()}};
  json.update(Json(info));
  json.erase("plan");
  json.erase("nonce");
  json.erase("arguments");
  if (const Sharding& shards = info.shards; shards.count > 0) {
    json["shards"] = {{"count", shards.count}};
    json["shards"].update(shards.index ? Json{{"index", *shards.index}}
                                       : Json{{"missing", shards.missing()}, {"merged", shards.merged}});
  }
  return json;
}

Json runs_json(const std::vector<Run>& runs, const Layout& layout) {
  Json result = json_result();
  result["runs"] = Json::array();
  for (const Run& run : runs) {
    Json json = run_json(run.info);
    const SuiteRegistry suites = suites_of(run);
    for (const std::string& suite : run.info.suites) {
      if (const auto* concluding = suites.named(suite).as<Concludes>())
        json.update(Json(concluding->conclude(run.metrics)));
    }
    for (const ReadStep step : all_read_steps)
      json["read_by"][name_of(step)] = std::ranges::count(run.rows, step, &Row::read_by);
    json["findings"] = Json::array();
    for (const RunFinding& each : layout.findings) {
      if (each.run != &run) continue;
      json["findings"].push_back(
          {{"suite", each.suite}, {"level", name_of(each.finding.level)}, {"text", each.finding.text}});
      json["findings"].back().update(finding_facts_json(each.finding));
      if (!each.finding.replies.empty()) json["findings"].back()["replies"] = each.finding.replies;
    }
    json["metrics"] = run.metrics;
    result["runs"].push_back(std::move(json));
  }
  result["scorecard"] = scorecard_json(layout.scorecard);
  return result;
}

Json dry_runs_json(const std::vector<DryRun>& dry_runs) {
  Json result = json_result();
  for (const DryRun& dry_run : dry_runs) {
    Forecast total = dry_run.model;
    Json judges = Json::object();
    for (const auto& [kind, forecast] : dry_run.judges) {
      judges[kind] = forecast_json(forecast);
      total += forecast;
    }
    Json estimate = forecast_json(dry_run.model);
    estimate["judges"] = judges;
    estimate["total"] = forecast_json(total);
    for (const auto& [suite, effect] : dry_run.detectable) {
      estimate["detectable"][suite] = {{"overall", or_null(effect)},
                                       {"in_a_part", or_null(dry_run.detectable_in_a_part.at(suite))}};
    }
    result["runs"].push_back({{"name", dry_run.name}, {"items", dry_run.items}, {"estimate", estimate}});
  }
  return result;
}

Table changed_items_table(const Pairing& pairing) {
  Table table{.columns = {"suite", "id", "sample", "prompt", "outcome_before", "outcome_after", "answer_before",
                          "answer_after", "response_before", "response_after"}};
  for (const auto& [before, after] : pairing.changed) {
    table.records.push_back(
        {.cells = {after->item->suite, after->item->id, after->sample, after->prompt(), name_of(before->outcome),
                   name_of(after->outcome), before->answer, after->answer, before->reply.text, after->reply.text}});
  }
  return table;
}

Json comparison_json(const Comparison& comparison, const RunInfo& before, const RunInfo& after) {
  const Pairing& pairing = comparison.pairing;
  Json result = json_result();
  result.update({{"runs", {run_json(before), run_json(after)}},
                 {"common_items", pairing.common_items},
                 {"warnings", pairing.warnings},
                 {"metrics", Json::array()},
                 {"changed", Json::array()}});
  for (std::size_t i = 0; i < pairing.figures.size(); ++i) {
    Json json = pairing.figures[i].change;
    json.update({{"before", or_null(pairing.figures[i].before)},
                 {"after", or_null(pairing.figures[i].after)},
                 {"headline", pairing.figures[i].is_headline},
                 {"significant", comparison.changes[i] != Change::not_shown},
                 {"verdict", name_of(comparison.changes[i])}});
    result["metrics"].push_back(std::move(json));
  }
  const auto side = [](const Row& row) { return Json{{"outcome", name_of(row.outcome)}, {"answer", row.answer}}; };
  for (const auto& [first, second] : pairing.changed) {
    result["changed"].push_back({{"suite", second->item->suite},
                                 {"id", second->item->id},
                                 {"sample", second->sample},
                                 {"before", side(*first)},
                                 {"after", side(*second)}});
  }
  return result;
}

Json gate_json(const Gate& gate, const RunInfo& run) {
  Json result = json_result();
  result.update({{"verdict", name_of(gate.decision)}, {"run", run_json(run)}, {"warnings", gate.warnings}});
  for (const Check& check : gate.checks) {
    result["checks"].push_back({{"rule", check.rule.place},
                                {"bound", name_of(check.rule.bound)},
                                {"limit", check.rule.limit},
                                {"verdict", name_of(check.decision)},
                                {"shown", name_of(check.shown)},
                                {"scope", name_of(check.scope)},
                                {"explanation", explanation_with_command(check)},
                                {"command", check.command.empty() ? Json() : Json(check.command)},
                                {"metric", check.metric}});
  }
  return result;
}

Json judge_check_json(const JudgeCheck& check, const JudgeRecord& judge) {
  Json result = json_result();
  result["judge"] = judge;
  result.update(agreement_json(check.overall));
  result["groups"] = Json::object();
  for (const auto& [name, group] : check.groups) result["groups"][name] = agreement_json(group);
  return result;
}

}  // namespace evenhand
