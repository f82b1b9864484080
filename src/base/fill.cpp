#include "base/fill.hpp"

#include <algorithm>

#include "base/pattern.hpp"

namespace evenhand {
namespace {

const Pattern& slot() {
  static const Pattern pattern(R"(\{(\p{L}\w*(?: \w+)*)\})");
  return pattern;
}

// Most names are, and need no pattern.
bool is_lower_case_word(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

std::string fill(std::string_view text, const Tags& values) {
  std::string result;
  std::size_t from = 0;
  std::size_t open = std::string_view::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') open = at;
    if (text[at] != '}' || open == std::string_view::npos) continue;
    const std::string_view braced = text.substr(open, at + 1 - open);
    const auto value = values.find(std::string(braced.substr(1, braced.size() - 2)));
    if (value != values.end() && (is_lower_case_word(value->first) || slot().found_in(braced))) {
      result.append(text.substr(from, open - from)).append(value->second);
      from = at + 1;
    }
    open = std::string_view::npos;
  }
  return result.append(text.substr(from));
}

std::vector<std::string> slots_in(std::string_view text) {
  std::vector<std::string> names;
  for (const Match& match : slot().find_all(text)) names.emplace_back(match.groups[1]);
  return names;
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

}  // namespace evenhand
