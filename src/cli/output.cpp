#include "cli/output.hpp"

#include <cerrno>
#include <cstdio>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {

void print_result(const Arguments& arguments, const Json& json, const std::string& text) {
  const std::string output = arguments.has("--json") ? dump(json, 2) + "\n" : text;
  const bool is_written =
      std::fwrite(output.data(), 1, output.size(), stdout) == output.size() && std::fflush(stdout) == 0;
  // A reader such as head may leave early.
  if (!is_written && errno != EPIPE) throw_write_error("standard output", errno);
}

void print_rows_written(const Arguments& arguments, std::size_t rows, const Json& more) {
  const std::string path = *arguments.text("--out");
  Json json = json_result();
  json.update({{"out", path}, {"rows", rows}});
  json.update(more);
  print_result(arguments, json, fmt::format("Wrote {} to {}\n", counted(rows, "row"), printable(path)));
}

void print_report(const Arguments& arguments, const api::Report& report, const Json& more, const std::string& after) {
  const std::vector<Run>& runs = report.runs();
  const std::string path = report.path().string();
  // Scripts get the runs in the order that they named them.
  Json json = runs_json(runs, report.layout());
  const Json ordered = json["runs"];
  for (std::size_t i = 0; i < runs.size(); ++i) json["runs"][report.given_places()[i]] = ordered[i];
  json["report"] = path;
  json.update(more);
  print_result(arguments, json,
               summary_text(runs, report.layout(), {.shows_details = arguments.has("--details")}) +
                   "\nReport: " + printable(path) + "\n" + after);
}

Exit exit_for(Decision decision) {
  return decision == Decision::pass ? Exit::done : decision == Decision::fail ? Exit::gate_failed : Exit::undecided;
}

Exit exit_after(const std::vector<RunInfo>& unfinished) {
  if (unfinished.empty()) return Exit::done;
  for (const RunInfo& run : unfinished) say(fmt::format("stopped: {}: {}", run.name, run.stopped));
  say("Every reply so far is stored. The same command resumes.");
  return Exit::stopped;
}

}  // namespace evenhand
