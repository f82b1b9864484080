#include "api/compare.hpp"

#include "api/workspace.hpp"
#include "interchange/run_file.hpp"
#include "report/json.hpp"

namespace evenhand::api {

CompareResult Session::compare(const CompareOptions& options) {
  Workspace workspace(*this);
  const Context& context = workspace.context();
  const auto page = options.out && is_page_name(*options.out) ? options.out : std::nullopt;
  check_report_options({.out = page});
  std::vector<Run> runs;
  for (const std::string& name : {options.before, options.after})
    runs.push_back(find_run(context, workspace.store(), name));
  // It points at the rows, which stay where they are when their runs are moved.
  Comparison comparison = compare_runs(runs.front(), runs.back());
  if (options.out && !page) write_table(context, *options.out, changed_items_table(comparison.pairing));
  for (const std::string& warning : comparison.pairing.warnings) context.warn(warning);
  Report report(context, std::move(runs), page, workspace.store().folder(), nullptr);
  const Run* before = &report.runs().front();
  const Run* after = &report.runs().back();
  return {std::move(report), before, after, std::move(comparison)};
}

}  // namespace evenhand::api
