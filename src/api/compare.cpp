#include "api/compare.hpp"

#include "api/workspace.hpp"
#include "interchange/run_file.hpp"
#include "report/json.hpp"

namespace evenhand::api {

CompareResult Session::compare(const CompareOptions& options) {
  Workspace workspace(*this);
  CompareResult result{
      .before = std::make_unique<Run>(find_run(workspace.context(), workspace.store(), options.before)),
      .after = std::make_unique<Run>(find_run(workspace.context(), workspace.store(), options.after))};
  result.comparison = compare_runs(*result.before, *result.after);
  const Pairing& pairing = result.comparison.pairing;
  if (options.out) write_table(workspace.context(), *options.out, changed_items_table(pairing));
  for (const std::string& warning : pairing.warnings) workspace.context().warn(warning);
  return result;
}

}  // namespace evenhand::api
