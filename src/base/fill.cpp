#include "base/fill.hpp"

#include "base/pattern.hpp"

namespace evenhand {
namespace {

const Pattern& slot() {
  static const Pattern pattern(R"(\{(\p{L}\w*(?: \w+)*)\})");
  return pattern;
}

}  // namespace

std::string fill(std::string_view text, const Tags& values) {
  std::string result;
  std::size_t from = 0;
  for (const Match& match : slot().find_all(text)) {
    const auto value = values.find(std::string(match.groups[1]));
    if (value == values.end()) continue;
    result.append(text.substr(from, match.begin - from)).append(value->second);
    from = match.end;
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
