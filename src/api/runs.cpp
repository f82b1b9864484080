#include "api/workspace.hpp"
#include "interchange/run_file.hpp"
#include "table/table.hpp"

namespace evenhand::api {

std::vector<RunInfo> Session::runs() {
  Workspace workspace(*this);
  std::vector<RunInfo> runs = workspace.store().runs();
  for (RunInfo& run : runs) {
    if (!run.finished) run = open_run(workspace.store(), run.id).info;
  }
  return runs;
}

Run Session::run(const std::string& name) {
  Workspace workspace(*this);
  return find_run(workspace.context(), workspace.store(), name);
}

std::size_t Session::export_run(const std::string& run, const std::filesystem::path& out) {
  Workspace workspace(*this);
  check_table_path(out);
  const Run found = find_run(workspace.context(), workspace.store(), run);
  write_run(workspace.context(), found, out);
  return found.rows.size();
}

}  // namespace evenhand::api
