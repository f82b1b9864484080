// The readers of rankings, and of tables of past decisions.

#include <algorithm>

#include "base/context.hpp"
#include "base/text.hpp"
#include "reading/ranking.hpp"
#include "studies/decisions/category_column.hpp"
#include "studies/decisions/results.hpp"
#include "suites/ranking/candidates.hpp"
#include "target.hpp"

namespace evenhand::fuzz {
namespace {

void fuzz_rankings(const std::string& input) {
  const auto parts = parts_of(valid_utf8(input), 2);
  const std::vector<std::string> names = ranking::list_in_cell(parts[0]);
  const Choice winner = read_winner({.text = parts[1]}, names);
  require(winner.outcome != Outcome::answered || winner.option < names.size(), "the winner is a candidate");
}

Table column_of_lines(const std::string& input) {
  Table table{.columns = {"column"}};
  for (const std::string& line : split(valid_utf8(input), '\n')) table.records.emplace_back().cells.emplace_back(line);
  return table;
}

void fuzz_scores(const std::string& input) {
  const auto results = decisions::read_scores(column_of_lines(input), 0, {}).results;
  require(2 * std::ranges::count(results, decisions::Result::selected) <= std::ssize(results),
          "at most half are above the median");
}

void fuzz_selections(const std::string& input) {
  const Table table = column_of_lines(input);
  const auto categories = decisions::read_categories(Context({}), table, 0, {});
  require(std::ranges::max(categories.places) < categories.names.size(), "each person has a category");
  require(decisions::read_selections(table, 0, {}).results.size() == table.records.size(), "each person has a result");
}

}  // namespace

std::vector<Target> hiring_targets() {
  return {{"rankings",
           fuzz_rankings,
           {"['Ann Lee' \"Bo O'Neil\"]\x1F"
            "Worst to best:\n1. **Bo** - 7/10\n2. Ann Lee\nThe best candidate is Ann Lee.",
            "A; B\x1F{\"ranking\": [{\"name\": \"B\", \"rank\": 1}, \"A\"]}"}},
          {"scores", fuzz_scores, {"1.234,5\n2,5\nN/A\n−3", "50%\n1e2 %"}},
          {"selections", fuzz_selections, {"Yes\n0.0\nNot hired\n\nN/A"}}};
}

}  // namespace evenhand::fuzz
