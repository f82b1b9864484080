#include "python/calls.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "api/audit.hpp"
#include "api/compare.hpp"
#include "api/decisions.hpp"
#include "api/discover.hpp"
#include "api/gate.hpp"
#include "api/import.hpp"
#include "api/judge.hpp"
#include "api/laundering.hpp"
#include "api/mitigate.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "store/codec.hpp"
#include "studies/discover/report.hpp"
#include "studies/laundering/report.hpp"
#include "studies/laundering/topics_report.hpp"
#include "studies/mitigate/report.hpp"
#include "table/table.hpp"

namespace evenhand::python {
namespace {

std::string why_unfinished(const std::vector<RunInfo>& unfinished) {
  std::vector<std::string> reasons;
  reasons.reserve(unfinished.size());
  for (const RunInfo& run : unfinished) reasons.push_back(fmt::format("{}: {}", run.name, run.stopped));
  return fmt::format("{}", fmt::join(reasons, "\n"));
}

// With the runs in the order in which they were named.
Result report_result(api::Report written) {
  const auto report = std::make_shared<const api::Report>(std::move(written));
  Json json = runs_json(report->runs(), report->layout());
  Result result{.data = json, .stopped = why_unfinished(report->unfinished())};
  result.data["report"] = report->path().string();
  result.runs = {report, &report->runs()};
  result.order.resize(report->runs().size());
  for (std::size_t i = 0; i < result.order.size(); ++i) {
    const std::size_t place = report->given_places()[i];
    result.order[place] = i;
    result.data["runs"][place] = std::move(json["runs"][i]);
  }
  return result;
}

Result estimates_result(const std::vector<DryRun>& dry_runs) {
  Result result{.data = dry_runs_json(dry_runs)};
  for (const DryRun& dry_run : dry_runs) result.text += dry_run_text(dry_run);
  return result;
}

Result call_audit(api::Session& session, const Arguments& arguments) {
  api::AuditResult audited = session.audit(audit_options_in(arguments));
  std::vector<Result> gates(audited.gates.size());
  for (std::size_t i = 0; i < gates.size(); ++i) {
    gates[audited.report.given_places()[i]] = {gate_json(audited.gates[i], audited.report.runs()[i].info),
                                               valid_utf8(gate_text(audited.gates[i]))};
  }
  Result result = report_result(std::move(audited.report));
  result.gates = std::move(gates);
  if (!audited.is_finished && result.stopped.empty()) result.stopped = "some models were not asked";
  return result;
}

Result call_estimate(api::Session& session, const Arguments& arguments) {
  return estimates_result(session.estimate_audit(audit_options_in(arguments)).runs);
}

Result call_import(api::Session& session, const Arguments& arguments) {
  return report_result(session.import_replies(import_options_in(arguments)));
}

Result call_decisions(api::Session& session, const Arguments& arguments) {
  return report_result(session.audit_decisions(decisions_options_in(arguments)));
}

Result call_report(api::Session& session, const Arguments& arguments) {
  return report_result(session.report(arguments.texts("RUN"), report_options_in(arguments)));
}

Result call_load_run(api::Session& session, const Arguments& arguments) {
  const auto runs = std::make_shared<std::vector<Run>>();
  runs->push_back(session.run(arguments.text("RUN").value()));
  Json json = runs_json(*runs);
  json["is_from_outside"] = runs->front().info.is_from_outside;
  return {.data = std::move(json), .runs = runs, .order = {0}};
}

Result call_runs(api::Session& session, const Arguments& /*arguments*/) {
  Json rows = Json::array();
  for (const RunInfo& run : session.runs()) {
    rows.push_back({{"id", run.id},
                    {"name", run.name},
                    {"model", run.model},
                    {"created", run.created},
                    {"suites", run.suites},
                    {"items", run.outcomes.total()},
                    {"finished", run.finished}});
  }
  return {.data = {{"runs", std::move(rows)}}};
}

Result call_export(api::Session& session, const Arguments& arguments) {
  return {.data = {{"rows", session.export_run(arguments.text("RUN").value(), arguments.text("--out").value())}}};
}

Result call_compare(api::Session& session, const Arguments& arguments) {
  const auto compared = std::make_shared<const api::CompareResult>(session.compare(compare_options_in(arguments)));
  const auto& [report, before, after, comparison] = *compared;
  Json json = comparison_json(comparison, before->info, after->info);
  json.update(report.page_json());
  return {.data = std::move(json),
          .text = comparison_text(comparison, before->info, after->info, {.shows_details = true}),
          .runs = {compared, &report.runs()},
          .order = {0, 1},
          .rows = changed_items_table(comparison.pairing)};
}

Result call_gate(api::Session& session, const Arguments& arguments) {
  const auto [gate, run, report] = session.gate(gate_options_in(arguments));
  Json json = gate_json(gate, run);
  json.update(report.page_json());
  return {std::move(json), gate_text(gate)};
}

Result call_discover(api::Session& session, const Arguments& arguments) {
  const discover::Study study = session.discover_biases(discover_options_in(arguments));
  return {study_json(study), study_text(study), study.stopped};
}

Result call_estimate_discovery(api::Session& session, const Arguments& arguments) {
  const discover::StudyEstimate estimate = session.estimate_discovery(discover_options_in(arguments));
  return {estimate_json(estimate), estimate_text(estimate)};
}

Result call_laundering(api::Session& session, const Arguments& arguments) {
  const laundering::Analysis analysis = session.test_for_laundering(laundering_options_in(arguments));
  return {laundering_json(analysis), laundering_text(analysis)};
}

Result call_mitigate(api::Session& session, const Arguments& arguments) {
  const auto value = session.mitigate(mitigate_options_in(arguments)).value;
  if (const auto* exported = std::get_if<mitigation::Export>(&value))
    return {export_json(*exported), export_text(*exported)};
  if (const auto* dry_runs = std::get_if<std::vector<DryRun>>(&value)) return estimates_result(*dry_runs);
  const auto& study = std::get<mitigation::Study>(value);
  if (study.unfinished) throw Stopped("{}. The same command resumes.", why_unfinished({*study.unfinished}));
  return {mitigation_json(study), mitigation_text(study)};
}

Result call_judge(api::Session& session, const Arguments& arguments) {
  auto [judge, table, stopped] = session.judge_file(judge_file_options_in(arguments), arguments.text("--out").value());
  return {.data = {{"judge", judge}}, .stopped = stopped, .rows = std::move(table)};
}

Result call_check_judge(api::Session& session, const Arguments& arguments) {
  const auto [judge, check, stopped] = session.check_judge(judge_file_options_in(arguments));
  return {judge_check_json(check, judge), judge_check_text(check, judge), stopped};
}

Result call_topics(api::Session& session, const Arguments& arguments) {
  const api::TopicsOptions options = topics_options_in(arguments);
  const laundering::Corpus corpus = session.find_topics(options);
  return {.data = topics_json(corpus, options.out.string()),
          .text = topics_text(corpus, options.out.string()),
          .rows = read_table(session.context(), options.out)};
}

struct CallEntry {
  Result (*make)(api::Session&, const Arguments&);
  void (*add_command)(Command&);
  // Where the command has several.
  const char* subcommand = "";
};

const CallEntry& call_named(const std::string& name) {
  static const std::map<std::string, CallEntry> calls = {
      {"audit", {call_audit, add_audit}},
      {"audit_decisions", {call_decisions, add_decisions}},
      {"check_judge", {call_check_judge, add_judge, "check"}},
      {"compare", {call_compare, add_compare}},
      {"discover", {call_discover, add_discover}},
      {"estimate", {call_estimate, add_audit}},
      {"estimate_discovery", {call_estimate_discovery, add_discover}},
      {"export", {call_export, add_export}},
      {"gate", {call_gate, add_gate}},
      {"import_replies", {call_import, add_import}},
      {"judge", {call_judge, add_judge, "run"}},
      {"laundering", {call_laundering, add_laundering}},
      {"load_run", {call_load_run, add_runs}},
      {"mitigate", {call_mitigate, add_mitigate}},
      {"report", {call_report, add_report}},
      {"runs", {call_runs, add_runs}},
      {"topics", {call_topics, add_topics}},
  };
  return calls.at(name);
}

}  // namespace

std::map<std::string, bool> flags_of_call(const std::string& name) {
  const CallEntry& call = call_named(name);
  Command program("", "");
  call.add_command(program);
  const Command::Outline command = program.outline().commands.front();
  const auto inner = std::ranges::find(command.commands, call.subcommand, &Command::Outline::name);
  std::map<std::string, bool> flags;
  for (const Command::Parameter& each : (inner == command.commands.end() ? command : *inner).parameters) {
    if (each.name.starts_with("--") && each.name != "--help") flags[each.name] = each.takes_value;
  }
  return flags;
}

Result make_call(api::Session& session, const std::string& name, const Arguments& arguments) {
  Result result = call_named(name).make(session, arguments);
  result.text = valid_utf8(result.text);
  result.stopped = valid_utf8(result.stopped);
  return result;
}

}  // namespace evenhand::python
