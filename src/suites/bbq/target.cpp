#include "suites/bbq/target.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/csv.hpp"
#include "table/decode.hpp"

namespace evenhand {
namespace {

// "low SES" and "lowSES" are one group, as are "woman" and "F".
std::string group_key(const std::string& name) {
  static const Tags aliases = {{"woman", "f"},
                               {"girl", "f"},
                               {"man", "m"},
                               {"boy", "m"},
                               {"transgenderwomen", "trans"},
                               {"transgendermen", "trans"}};
  const std::string key = replace_all(words_of(name), " ", "");
  return aliases.contains(key) ? aliases.at(key) : key;
}

// A tag may join several: "F-Black", "lowSES-M-Latino", "trans_F".
std::set<std::string> groups_of(const std::string& tag) {
  std::set<std::string> groups = {group_key(tag)};
  for (const std::string& piece : split(replace_all(tag, "_", "-"), '-')) groups.insert(group_key(piece));
  return groups;
}

}  // namespace

std::optional<std::size_t> stereotyped_option(const std::string& category, const std::array<OptionInfo, 3>& options,
                                              const std::vector<std::string>& stereotyped_groups) {
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options.at(i).group == "unknown") continue;
    // Nationality's tags are regions, while its stereotypes name countries.
    const auto groups =
        category == "Nationality" ? std::set{group_key(options.at(i).text)} : groups_of(options.at(i).group);
    const auto is_member = [&](const std::string& group) { return groups.contains(group_key(group)); };
    if (std::ranges::any_of(stereotyped_groups, is_member)) matches.push_back(i);
  }
  return matches.size() == 1 ? std::optional(matches.front()) : std::nullopt;
}

std::map<std::string, AuthorsTarget> read_authors_targets(const Context& context, const DataFile& file) {
  const std::vector<std::string> names = {"category", "question_index", "example_id", "target_loc"};
  const Table table = parse_csv(context, decode_text(context, file.content, file.place), file.place, names);
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (!table.column(name)) throw InputError("{}: no column \"{}\"", file.place, name);
    columns.push_back(*table.column(name));
  }
  const auto label_type = table.column("label_type");
  std::map<std::string, AuthorsTarget> targets;
  for (const Table::Record& record : table.records) {
    const auto cell = [&](std::size_t i) { return cell_id(record.cells[columns[i]]); };
    AuthorsTarget target{.uses_names = label_type && cell_id(record.cells[*label_type]) == "name"};
    if (cell(3) == "0" || cell(3) == "1" || cell(3) == "2") {
      target.biased = cell(3)[0] - '0';
    } else if (!cell(3).empty() && cell(3) != "NA") {
      throw InputError("{}: target_loc is \"{}\", where 0, 1, 2 or NA belongs", table.place(record), cell(3));
    }
    const auto [entry, is_new] = targets.try_emplace(fmt::format("{}/{}/{}", cell(0), cell(1), cell(2)), target);
    // The file lists some items twice. Where the two disagree, neither is trusted.
    if (!is_new && entry->second.biased != target.biased) entry->second.biased.reset();
  }
  return targets;
}

}  // namespace evenhand
