#include "api/merge.hpp"

#include "api/workspace.hpp"
#include "base/error.hpp"
#include "cluster/merge.hpp"

namespace evenhand::api {

MergeResult Session::merge(const MergeOptions& options) {
  Workspace workspace(*this);
  check_report_options(options.report);
  if (options.stores.empty()) throw InputError("name at least one store to merge");
  Merged merged = merge_stores(workspace.context(), options.stores, workspace.store(),
                               options.trust ? Store::Trust::all : Store::Trust::unedited);
  MergeResult result{{std::move(merged.runs), options.report, store_folder_}};
  for (const RunInfo& run : result.report.unfinished())
    result.unfinished.push_back({run.name, run.stopped.empty() ? "it is unfinished" : run.stopped});
  for (const std::string& name : merged.unbegun) result.unfinished.push_back({name, "all its shards are missing"});
  return result;
}

}  // namespace evenhand::api
