#include "api/report.hpp"

#include <algorithm>

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "interchange/run_file.hpp"
#include "net/url.hpp"

namespace evenhand::api {
namespace {

std::filesystem::path report_path(const std::vector<Run>& runs, const std::filesystem::path& store) {
  std::string ids;
  for (const Run& run : runs) ids += (ids.empty() ? "" : "-") + percent_encode(run.info.id);
  // A file may claim the id of a stored run, whose report must not be replaced.
  if (std::ranges::any_of(runs, [](const Run& run) { return run.info.is_from_outside; })) ids = "outside-" + ids;
  return store / "reports" / ((ids.size() > 60 ? fingerprint({ids}) : ids) + ".html");
}

// A list in braces would copy it.
std::vector<Run> list_of(Run run) {
  std::vector<Run> runs;
  runs.push_back(std::move(run));
  return runs;
}

}  // namespace

void check_report_options(const ReportOptions& options) {
  range::examples.checked(options.examples);
  const std::string order = options.order.value_or("given");
  if (order != "size" && order != "stage" && order != "released" && order != "given")
    throw InputError("--order: expected size, stage, released or given, not \"{}\"", order);
  if (!options.out) return;
  if (!lower(*options.out).ends_with(".html") && !lower(*options.out).ends_with(".htm")) {
    throw InputError("--out {}: the report's name must end in .html. For a table of replies, use evenhand export.",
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
}

Report::Report(Run run, const ReportOptions& options, const std::filesystem::path& store)
    : Report(list_of(std::move(run)), options, store) {}

std::vector<RunInfo> Report::unfinished() const {
  std::vector<RunInfo> infos(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) infos[given_places_[i]] = runs_[i].info;
  std::erase_if(infos, [](const RunInfo& info) { return info.finished; });
  return infos;
}

Report Session::report(const std::vector<std::string>& runs, const ReportOptions& options) {
  Workspace workspace(*this);
  check_report_options(options);
  const Store& store = workspace.store();
  std::vector<Run> found;
  found.reserve(runs.size());
  for (const std::string& name : runs) found.push_back(find_run(workspace.context(), store, name));
  if (found.empty()) {
    const auto stored = store.runs();
    if (stored.empty()) throw InputError("{} holds no runs yet. Try: evenhand audit", store.folder().string());
    found.push_back(open_run(store, stored.back().id));
  }
  return {std::move(found), options, store.folder()};
}

}  // namespace evenhand::api
