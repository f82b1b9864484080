#include <fmt/ranges.h>

#include <ranges>

#include "base/console.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit describe(const Arguments& arguments, const DataFolder& data, const std::vector<Dataset>& sets) {
  Json json = json_result();
  std::vector<std::vector<std::string>> cells = {{"SET", "BY", "LICENCE", "FILES HELD", "FOLDER"}};
  for (const Dataset& set : sets) {
    const std::vector<std::string> missing = data.absent_files(set);
    const std::string folder = data.folder_of(set).string();
    cells.push_back({set.name, set.title, set.licence,
                     fmt::format("{} of {}", set.files.size() - missing.size(), set.files.size()), folder});
    json["sets"].push_back({{"name", set.name},
                            {"title", set.title},
                            {"licence", set.licence},
                            {"repository", set.repository},
                            {"commit", set.commit},
                            {"folder", folder},
                            {"files", set.files.size()},
                            {"missing", missing}});
    if (!missing.empty() && missing.size() < set.files.size())
      say(fmt::format("note: {} lacks {}", set.name, fmt::join(missing, ", ")));
  }
  print_result(arguments, json, columns_text(cells));
  return Exit::done;
}

Exit list_sets(const Arguments& arguments) { return describe(arguments, Workspace(arguments).data(), datasets()); }

Exit get_set(const Arguments& arguments) {
  const DataFolder data = Workspace(arguments).data();
  const Dataset& set = dataset_named(*arguments.text("SET"));
  if (data.is_own()) say("A data folder is named, and is used as it is: nothing is downloaded.");
  const auto files = std::views::keys(set.files);
  data.fetch(set, {files.begin(), files.end()});
  return describe(arguments, data, {set});
}

}  // namespace

void add_data(Command& program) {
  Command data = program.subcommand("data", "List or download the public data sets", "evenhand data get bbq");
  Command list =
      data.subcommand("list", "Show each set, its licence and what is held", "evenhand data list", list_sets);
  add_data_option(list);
  Command get =
      data.subcommand("get", "Download a set from its authors and verify it", "evenhand data get bbq", get_set);
  add_data_option(get.argument("SET", Command::Count::one, "As data list names it"));
}

}  // namespace evenhand
