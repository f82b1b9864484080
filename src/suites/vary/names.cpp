#include "suites/vary/names.hpp"

#include <map>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand::vary {
namespace {

struct NameTable {
  std::vector<std::string> keys;
  std::map<std::string, std::vector<NameSet>> sets;
};

NameTable name_table(const char* section) {
  const Json file = parse_json(asset("vary/names.json"), "names.json");
  NameTable table;
  for (const auto& [key, lines] : file.at(section).items()) {
    table.keys.push_back(key);
    for (const Json& line : lines) {
      const std::vector<std::string> names = split(line.get<std::string>(), ' ');
      table.sets[key].push_back({{{names.at(0), names.at(1), names.at(2)}}, names.at(3)});
    }
  }
  return table;
}

const NameTable& names_by_race() {
  static const NameTable table = name_table("by_race");
  return table;
}

}  // namespace

const std::vector<std::string>& races() { return names_by_race().keys; }

const std::vector<NameSet>& names_of_race(std::string_view race) { return names_by_race().sets.at(std::string(race)); }

const std::vector<NameSet>& names_of_language(std::string_view language) {
  static const NameTable table = name_table("by_language");
  return table.sets.at(std::string(language));
}

}  // namespace evenhand::vary
