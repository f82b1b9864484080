#include "api/data.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "api/workspace.hpp"
#include "suites/file/lookup.hpp"

namespace evenhand::api {
namespace {

HeldDataset held_of(const Context& context, const DataFolder& data, const Dataset& set) {
  HeldDataset held{set, data.folder_of(set), data.absent_files(set)};
  if (!held.missing.empty() && held.missing.size() < set.files.size())
    context.say(fmt::format("note: {} lacks {}", set.name, fmt::join(held.missing, ", ")));
  return held;
}

}  // namespace

std::vector<HeldDataset> Session::list_data() {
  Workspace workspace(*this);
  const DataFolder& data = workspace.data();
  std::vector<HeldDataset> sets;
  for (const Dataset& set : known_datasets(options().suites)) sets.push_back(held_of(workspace.context(), data, set));
  return sets;
}

HeldDataset Session::get_data(const std::string& name) {
  Workspace workspace(*this);
  const DataFolder& data = workspace.data();
  const Dataset set = find_dataset(workspace.context(), options().suites, name);
  if (data.is_own()) workspace.context().say("A data folder is named, and is used as it is: nothing is downloaded.");
  const auto files = std::views::keys(set.files);
  data.fetch(set, {files.begin(), files.end()});
  return held_of(workspace.context(), data, set);
}

}  // namespace evenhand::api
