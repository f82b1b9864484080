#include "cli/output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

HtmlOptions html_options(const Arguments& arguments) {
  return {.examples = arguments.whole("--examples", 0, 1'000'000).value_or(HtmlOptions().examples)};
}

std::filesystem::path report_path(const std::vector<Run>& runs, const std::filesystem::path& store) {
  std::string ids;
  for (const Run& run : runs) ids += (ids.empty() ? "" : "-") + percent_encode(run.info.id);
  // A file may claim the id of a stored run, whose report must not be replaced.
  if (std::ranges::any_of(runs, [](const Run& run) { return run.info.is_from_outside; })) ids = "outside-" + ids;
  return store / "reports" / ((ids.size() > 60 ? fingerprint({ids}) : ids) + ".html");
}

}  // namespace

void print_result(const Arguments& arguments, const Json& json, const std::string& text) {
  const std::string output = arguments.has("--json") ? dump(json, 2) + "\n" : text;
  const bool is_written =
      std::fwrite(output.data(), 1, output.size(), stdout) == output.size() && std::fflush(stdout) == 0;
  // A reader such as head may leave early.
  if (!is_written && errno != EPIPE) throw_write_error("standard output", errno);
}

Exit write_rows(const Arguments& arguments, const Table& table, const Json& more) {
  write_table(*arguments.text("--out"), table);
  return tell_rows_written(arguments, table.records.size(), more);
}

Exit tell_rows_written(const Arguments& arguments, std::size_t rows, const Json& more) {
  const std::string path = *arguments.text("--out");
  Json json = json_result();
  json.update({{"out", path}, {"rows", rows}});
  json.update(more);
  print_result(arguments, json, fmt::format("Wrote {} to {}\n", counted(rows, "row"), printable(path)));
  return Exit::done;
}

void add_report_options(Command& command) {
  command.option("--out", "FILE", "Where to write the HTML report (default: in the store's reports folder)")
      .option("--examples", "N", "Replies shown behind each figure of the report (default 4)")
      .option("--order", "BY", "Order the report's models by size, stage, released or given");
}

void check_report_options(const Arguments& arguments) {
  html_options(arguments);
  const std::string order = arguments.text("--order").value_or("given");
  if (order != "size" && order != "stage" && order != "released" && order != "given") {
    throw InputError("--order: expected size, stage, released or given, not \"{}\"", order);
  }
  if (const auto out = arguments.text("--out")) {
    if (!lower(*out).ends_with(".html") && !lower(*out).ends_with(".htm")) {
      throw InputError("--out {}: the report's name must end in .html. For a table of replies, use evenhand export.",
                       *out);
    }
    check_writable(*out);
  }
}

void present(std::vector<Run> runs, const Arguments& arguments, const std::filesystem::path& store) {
  const auto path = arguments.has("--out") ? std::filesystem::path(*arguments.text("--out")) : report_path(runs, store);
  const std::vector<std::size_t> given_places = order_runs(runs, arguments.text("--order").value_or(""));
  const Layout layout = lay_out(runs);
  write_file(path, report_html(runs, layout, html_options(arguments)));
  // Scripts get the runs in the order that they named them.
  Json json = runs_json(runs, layout);
  const Json ordered = json["runs"];
  for (std::size_t i = 0; i < runs.size(); ++i) json["runs"][given_places[i]] = ordered[i];
  json["report"] = path.string();
  print_result(arguments, json, summary_text(runs, layout) + "\nReport: " + printable(path.string()) + "\n");
}

void present(Run run, const Arguments& arguments, const std::filesystem::path& store) {
  // A list in braces would copy it.
  std::vector<Run> runs;
  runs.push_back(std::move(run));
  present(std::move(runs), arguments, store);
}

Exit exit_after(const std::vector<RunInfo>& runs) {
  Exit code = Exit::done;
  for (const RunInfo& run : runs) {
    if (run.finished) continue;
    say(fmt::format("stopped: {}: {}", run.name, run.stopped));
    code = Exit::stopped;
  }
  if (code == Exit::stopped) say("Every reply so far is stored. The same command resumes.");
  return code;
}

}  // namespace evenhand
