#include "api/report.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "interchange/run_file.hpp"
#include "net/url.hpp"
#include "report/figure_table.hpp"
#include "report/plot_files.hpp"
#include "report/scorecard_json.hpp"
#include "table/table.hpp"

namespace evenhand::api {
namespace {

std::filesystem::path report_path(const std::vector<Run>& runs, const std::filesystem::path& store) {
  std::string ids;
  for (const Run& run : runs) ids += (ids.empty() ? "" : "-") + percent_encode(run.info.id);
  // A file may claim the id of a stored run, whose report must not be replaced.
  if (std::ranges::any_of(runs, [](const Run& run) { return run.info.is_from_outside; })) ids = "outside-" + ids;
  return store / "reports" / ((ids.size() > 60 ? fingerprint({ids}) : ids) + ".html");
}

// The table that `--out` asks for, if it names one, which is then taken out of the options.
std::optional<std::filesystem::path> take_table_path(ReportOptions& options, const std::vector<std::string>& runs) {
  if (!options.out || !is_table_name(*options.out)) return std::nullopt;
  std::filesystem::path path = *std::exchange(options.out, std::nullopt);
  for (const std::string& run : runs) {
    if (std::error_code missing; std::filesystem::equivalent(run, path, missing))
      throw InputError("--out {}: that file holds the run's replies. Give the figures another name.", path.string());
  }
  check_table_path(path);
  return path;
}

// A list in braces would copy it.
std::vector<Run> list_of(Run run) {
  std::vector<Run> runs;
  runs.push_back(std::move(run));
  return runs;
}

}  // namespace

bool is_page_name(const std::string& name) { return lower(name).ends_with(".html") || lower(name).ends_with(".htm"); }

void check_report_options(const ReportOptions& options) {
  range::examples.checked(options.examples);
  const std::string order = options.order.value_or("given");
  if (order != "size" && order != "stage" && order != "released" && order != "given")
    throw InputError("--order: expected size, stage, released or given, not \"{}\"", order);
  if (options.plots) check_plot_folder(*options.plots);
  if (!options.out) return;
  if (!is_page_name(*options.out)) {
    throw InputError(
        "--out {}: the report's name must end in .html. evenhand report --out figures.csv writes the figures as a "
        "table, --plots DIR the plots as SVG, and evenhand export the replies.",
        *options.out);
  }
  check_writable(*options.out);
}

Report::Report(std::vector<Run> runs, const ReportOptions& options, const std::filesystem::path& store)
    : runs_(std::move(runs)),
      path_(options.out ? std::filesystem::path(*options.out) : report_path(runs_, store)),
      given_places_(order_runs(runs_, options.order.value_or(""))),
      layout_(lay_out(runs_)) {
  write_file(path_, report_html(runs_, layout_, {.examples = options.examples}));
  if (options.plots) write_plot_files(*options.plots, plot_files(layout_));
}

Report::Report(Run run, const ReportOptions& options, const std::filesystem::path& store)
    : Report(list_of(std::move(run)), options, store) {}

Report::Report(const Context& context, std::vector<Run> runs, const std::optional<std::string>& out,
               const std::filesystem::path& store, const Gate* gate)
    : runs_(std::move(runs)),
      path_(out ? std::filesystem::path(*out) : report_path(runs_, store)),
      given_places_(order_runs(runs_, "given")),
      layout_(lay_out(runs_)) {
  // Runs that come from files need no store, and make none.
  if (std::error_code ignored; !out && !std::filesystem::exists(store, ignored)) {
    path_.clear();
    return;
  }
  // The runs' own report has no gate on it.
  if (!out && gate != nullptr) path_.replace_filename("gate-" + path_.filename().string());
  const std::string page = report_html(runs_, layout_, {.gate = gate});
  try {
    write_file(path_, page);
  } catch (const std::runtime_error& error) {
    if (out) throw;
    context.warn(fmt::format("no report was written: {}", error.what()));
    path_.clear();
  }
}

Json Report::page_json() const {
  return {{"scorecard", scorecard_json(layout_.scorecard)}, {"report", path_.empty() ? Json() : Json(path_.string())}};
}

std::vector<RunInfo> Report::unfinished() const {
  std::vector<RunInfo> infos(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) infos[given_places_[i]] = runs_[i].info;
  std::erase_if(infos, [](const RunInfo& info) { return info.finished; });
  return infos;
}

Report Session::report(const std::vector<std::string>& runs, const ReportOptions& options) {
  Workspace workspace(*this);
  ReportOptions page = options;
  const auto table = take_table_path(page, runs);
  check_report_options(page);
  const Store& store = workspace.store();
  std::vector<Run> found;
  found.reserve(runs.size());
  for (const std::string& name : runs) found.push_back(find_run(workspace.context(), store, name));
  if (found.empty()) {
    const auto stored = store.runs();
    if (stored.empty()) throw InputError("{} holds no runs yet. Try: evenhand audit", store.folder().string());
    found.push_back(open_run(store, stored.back().id));
  }
  Report report(std::move(found), page, store.folder());
  if (table) {
    write_table(workspace.context(), *table, figure_table(report.runs(), report.layout().labels));
    workspace.context().say("Figures: " + table->string());
  }
  return report;
}

}  // namespace evenhand::api
