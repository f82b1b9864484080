#include "api/doctor.hpp"
#include <array>
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit examine(const Arguments& arguments) {
  const api::Diagnosis diagnosis = api::diagnose(session_options_in(arguments), {.online = arguments.has("--online")});
  Json checks = Json::array();
  std::vector<std::vector<std::string>> cells;
  for (const auto& [area, name, condition] : diagnosis.entries) {
    const char* status = std::array{"ok", "absent", "problem"}.at(static_cast<std::size_t>(condition.status));
    checks.push_back({{"area", area}, {"name", name}, {"status", status}, {"detail", condition.detail}});
    cells.push_back({area, name, status, condition.detail});
  }
  const std::size_t problems = diagnosis.problems();
  Json json = json_result();
  json.update({{"version", version}, {"ok", problems == 0}, {"checks", checks}});
  const std::string verdict = problems == 0 ? "No problem found" : counted(problems, "problem");
  print_result(arguments, json, fmt::format("{}\n{} in evenhand {}.\n", columns_text(cells), verdict, version));
  return problems == 0 ? Exit::done : Exit::bad_input;
}

}  // namespace

void add_doctor(Command& program) {
  Command command = program.subcommand("doctor", "Check the installation, keys, models, data and disk",
                                       "evenhand doctor --online", examine);
  command.flag("--online",
               "Also ask the hub and the data's host for what is not yet downloaded. No key of a vendor is sent");
  add_data_option(command);
}

}  // namespace evenhand
