#include "api/decisions.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace evenhand {
namespace {

Tags same_categories_in(const Arguments& arguments) {
  Tags same;
  for (const std::string& pair : arguments.texts("--same")) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos || trim(std::string_view(pair).substr(equals + 1)).empty())
      throw InputError("--same {}: expected VALUE=CATEGORY, such as F=Female", pair);
    same[pair.substr(0, equals)] = valid_utf8(trim(std::string_view(pair).substr(equals + 1)));
  }
  return same;
}

// A value may itself hold a comma, as "No, withdrew" does, so each flag's whole text counts as well as its parts.
std::vector<std::string> cell_values_in(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> values = arguments.list(flag);
  for (const std::string& whole : arguments.texts(flag)) values.push_back(whole);
  return values;
}

Exit audit_past_decisions(const Arguments& arguments) {
  const api::Report report = session_in(arguments).audit_decisions(decisions_options_in(arguments));
  print_report(arguments, report);
  return Exit::done;
}

}  // namespace

api::DecisionsOptions decisions_options_in(const Arguments& arguments) {
  return {.file = arguments.paths("FILE").front(),
          .selected = arguments.text("--selected"),
          .score = arguments.text("--score"),
          .by = arguments.list("--by"),
          .exclude_small = arguments.has("--exclude-small"),
          .results = {.yes = cell_values_in(arguments, "--yes"),
                      .no = cell_values_in(arguments, "--no"),
                      .skip = cell_values_in(arguments, "--skip"),
                      .decimal = arguments.text("--decimal").value_or("")},
          .categories = {.unknown = cell_values_in(arguments, "--unknown"), .same = same_categories_in(arguments)},
          .name = arguments.text("--name"),
          .source = arguments.text("--source").value_or(""),
          .distribution_date = arguments.text("--distribution-date").value_or(""),
          .justification = arguments.text("--justification").value_or(""),
          .report = report_options_in(arguments)};
}

void add_decisions(Command& program) {
  program
      .subcommand("decisions", "Give the selection rates and impact ratios of past decisions about people",
                  "evenhand decisions applicants.csv --selected hired --by sex,race", audit_past_decisions)
      .argument("FILE", Command::Count::one, "A table with a row for each person")
      .option("--selected", "COLUMN", "The column that says who was selected")
      .option("--score", "COLUMN", "Or the column of scores: those above the median count as selected")
      .required_option("--by", "COLUMNS", "The columns of categories, such as sex,race")
      .flag("--exclude-small", "Leave categories under 2% of the people out of the impact ratios")
      .option("--yes", "VALUES", "The values that mean selected, in place of yes, true, 1, hired and the like")
      .option("--no", "VALUES", "The values that mean not selected. blank is an empty cell")
      .option("--skip", "VALUES", "Values that mean no decision or score, such as withdrawn")
      .option("--decimal", "MARK", "comma or point, where the scores do not show which they use")
      .option("--unknown", "VALUES", "Further values that mean that a category is unknown")
      .option("--same", "VALUE=CATEGORY", "Count a value under another category, such as F=Female")
      .option("--name", "NAME", "What to call the run (default: the file's name)")
      .option("--source", "TEXT", "For the report: where the data is from, and what it covers")
      .option("--distribution-date", "TEXT", "For the report: when the tool was first used")
      .option("--justification", "TEXT", "For the report: why small categories are left out")
      .option("--out", "FILE", "Where to write the HTML report (default: in the store's reports folder)");
}

}  // namespace evenhand
