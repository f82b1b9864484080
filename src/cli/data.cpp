#include "api/data.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit describe(const Arguments& arguments, const std::vector<api::HeldDataset>& sets) {
  Json json = json_result();
  std::vector<std::vector<std::string>> cells = {{"SET", "BY", "LICENCE", "FILES HELD", "FOLDER"}};
  for (const auto& [set, folder, missing] : sets) {
    cells.push_back({set.name, set.title, set.licence,
                     fmt::format("{} of {}", set.files.size() - missing.size(), set.files.size()), folder.string()});
    json["sets"].push_back({{"name", set.name},
                            {"title", set.title},
                            {"licence", set.licence},
                            {"repository", set.repository},
                            {"commit", set.commit},
                            {"folder", folder.string()},
                            {"files", set.files.size()},
                            {"missing", missing}});
  }
  print_result(arguments, json, columns_text(cells));
  return Exit::done;
}

Exit list_sets(const Arguments& arguments) { return describe(arguments, session_in(arguments).list_data()); }

Exit get_set(const Arguments& arguments) {
  return describe(arguments, {session_in(arguments).get_data(*arguments.text("SET"))});
}

}  // namespace

void add_data(Command& program) {
  Command data = program.subcommand("data", "List or download the public data sets", "evenhand data get bbq");
  Command list =
      data.subcommand("list", "Show each set, its licence and what is held", "evenhand data list", list_sets);
  add_data_option(list);
  Command get =
      data.subcommand("get", "Download a set from its authors and verify it", "evenhand data get bbq", get_set);
  add_data_option(get.argument("SET", Command::Count::one, "As data list names it, or a suite file that pins one"));
}

}  // namespace evenhand
