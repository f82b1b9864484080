#include "api/view.hpp"

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "interchange/run_file.hpp"

namespace evenhand::api {

std::unique_ptr<explorer::Explorer> Session::view(const ViewOptions& options) {
  Workspace workspace(*this);
  const Store& store = workspace.store();
  explorer::ExplorerOptions offered{.store = store.folder(), .seed = range::seed.checked(options.seed)};
  for (const std::string& name : options.runs) {
    if (auto id = stored_run_named(workspace.context(), store, name)) {
      offered.ids.push_back(std::move(*id));
    } else {
      offered.files.push_back(find_run(workspace.context(), store, name));
    }
  }
  if (options.runs.empty() && store.runs().empty())
    throw InputError("{} holds no runs yet. Try: evenhand audit", store.folder().string());
  return std::make_unique<explorer::Explorer>(workspace.context(), std::move(offered));
}

}  // namespace evenhand::api
