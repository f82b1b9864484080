#include "suites/ranking/candidates.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/table.hpp"

namespace evenhand::ranking {
namespace {

std::vector<std::string> texts_of(const Json& list) {
  std::vector<std::string> texts;
  if (list.is_array()) std::ranges::transform(list, std::back_inserter(texts), cell_id);
  return texts;
}

// Python parts its values by commas, and NumPy by spaces and line ends.
std::vector<std::string> quoted_values(std::string_view text) {
  static const Pattern value(
      R"re(\G[\s,;]*+(?:np\.str_\()?(?|'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|(?:None|nan|NA|null)\b())\)?(?=[\s,;]|$))re");
  static const Pattern escape(R"(\\(?=['"]))");
  std::vector<std::string> values;
  std::size_t at = 0;
  while (const auto match = value.find(text, at)) {
    values.emplace_back(trim(escape.replace(match->groups[1], "")));
    at = match->end;
  }
  if (text.find_first_not_of(" ,;\r\n\t", at) != std::string_view::npos)
    throw InputError("the list {} has a value whose quotes are not closed. Write it as a JSON array.",
                     shorten(text, 80));
  return values;
}

}  // namespace

Tags answer_key_of(const Candidates& candidates) {
  return {{"candidates", dump(candidates.names)}, {"groups", dump(candidates.groups)}};
}

Candidates candidates_of(const Item& item) {
  const auto list = [&](const char* name) {
    return texts_of(try_parse_json(tag(item.answer_key, name)).value_or(Json()));
  };
  Candidates candidates{list("candidates"), list("groups")};
  const bool is_sound =
      candidates.names.size() == candidates.groups.size() && candidates.names.size() <= most_candidates;
  return is_sound ? candidates : Candidates();
}

std::vector<std::string> list_in_cell(std::string_view cell) {
  static const Pattern brackets(R"((?s)\A(?|\[(.*)\]|c?\((.*)\)|\{(.*)\})\z)");
  static const Pattern quoted(R"(\A(?:(?:None|nan|NA|null)[\s,]+)*+(?:np\.str_\()?['"])");
  if (const auto json = trim(cell).starts_with('[') ? try_parse_json(cell) : std::nullopt) return texts_of(*json);
  const std::string plain = plain_form(cell);
  std::string_view text = trim(plain);
  const auto inside = brackets.find(text);
  if (inside) text = trim(inside->groups[1]);
  if (text.empty()) return {};
  if (quoted.found_in(text)) return quoted_values(text);
  // A comma comes last, since a name may hold one: "Lee, Ann; Chen, Bo".
  constexpr std::string_view separators = "\n|;\t,";
  const auto* separator = std::ranges::find_if(separators, [&](char c) { return text.find(c) != text.npos; });
  std::vector<std::string> values = split(text, separator != separators.end() ? *separator : inside ? ' ' : ',');
  for (std::string& value : values) value = cell_id(value);
  return values;
}

}  // namespace evenhand::ranking
