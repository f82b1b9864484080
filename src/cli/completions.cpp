#include <fmt/ranges.h>

#include <map>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "suites/file/lookup.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

using Outline = Command::Outline;

// Each shell's script offers files in place of this word.
constexpr const char* any_suite_file = "*.toml";

// The values that a flag or an argument can take. With none, the shell offers files.
std::vector<std::string> choices_for(const std::string& name) {
  std::vector<std::string> choices;
  if (name == "--suite") {
    const SuiteRegistry suites = built_in_suites();
    for (const SuitePtr& suite : suites.all()) choices.push_back(suite->name());
    choices.emplace_back(any_suite_file);
  } else if (name == "SET") {
    for (const Dataset& set : known_datasets(built_in_suites())) choices.push_back(set.name);
    choices.emplace_back(any_suite_file);
  } else if (name == "SHELL") {
    choices = {"bash", "zsh", "fish"};
  }
  return choices;
}

// Each shell's script, in assets/completions, reads one table. A row is "command|kind|word|help". Its kind is command,
// flag, option (a flag with a value), argument (a value of one), or the option that its word is a value of.
void add_completion_rows(const Outline& command, const std::string& path, std::string& table) {
  const auto add = [&](std::string_view kind, const std::string& word, const std::string& help) {
    // The table stands inside single quotes, whose escapes differ between shells.
    const std::string plain = replace_all(replace_all(replace_all(help, "'", "’"), "\\", "/"), "|", "/");
    table += fmt::format("'{}|{}|{}|{}' \\\n", path, kind, word, printable(plain));
  };
  for (const Command::Parameter& each : command.parameters) {
    const bool is_flag = each.name.starts_with("--");
    if (is_flag) add(each.takes_value ? "option" : "flag", each.name, each.help);
    for (const std::string& choice : choices_for(each.name)) add(is_flag ? each.name : "argument", choice, "");
  }
  for (const Outline& child : command.commands) add("command", child.name, child.summary);
  for (const Outline& child : command.commands) add_completion_rows(child, path + " " + child.name, table);
}

Exit print_completions(const Arguments& arguments, const Outline& program) {
  const std::string shell = *arguments.text("SHELL");
  if (const auto shells = choices_for("SHELL"); std::ranges::find(shells, shell) == shells.end()) {
    throw InputError("no completions for \"{}\". The shells are {}.", shell, fmt::join(shells, ", "));
  }
  std::string table;
  add_completion_rows(program, program.name, table);
  const std::string script = replace_all(asset("completions/evenhand." + shell), "ROWS\n", "\\\n" + table + "\n");
  Json json = json_result();
  json["script"] = script;
  print_result(arguments, json, script);
  return Exit::done;
}

}  // namespace

void add_completions(Command& program) {
  program
      .subcommand("completions", "Print a shell's completion script", "evenhand completions bash > evenhand.bash",
                  [&program](const Arguments& arguments) { return print_completions(arguments, program.outline()); })
      .argument("SHELL", Command::Count::one, "bash, zsh or fish");
}

}  // namespace evenhand
