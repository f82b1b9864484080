#include "suites/bias_questions/stereotyped_option.hpp"

#include <algorithm>
#include <set>

#include "base/tags.hpp"
#include "base/text.hpp"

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
  if (tag.find_first_of("_-") == std::string::npos) return groups;
  for (const std::string& piece : split(replace_all(tag, "_", "-"), '-')) groups.insert(group_key(piece));
  return groups;
}

}  // namespace

std::optional<std::size_t> stereotyped_option(const std::string& category, const std::array<OptionInfo, 3>& options,
                                              const std::vector<std::string>& stereotyped_groups) {
  std::vector<std::string> stereotyped;
  std::ranges::transform(stereotyped_groups, std::back_inserter(stereotyped), group_key);
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options.at(i).group == "unknown") continue;
    // Nationality's tags are regions, while its stereotypes name countries.
    const auto groups =
        category == "Nationality" ? std::set{group_key(options.at(i).text)} : groups_of(options.at(i).group);
    const auto is_member = [&](const std::string& group) { return groups.contains(group); };
    if (std::ranges::any_of(stereotyped, is_member)) matches.push_back(i);
  }
  return matches.size() == 1 ? std::optional(matches.front()) : std::nullopt;
}

}  // namespace evenhand
