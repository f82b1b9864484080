#include "table/toml_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

std::string toml_key(const std::string& key) {
  static const Pattern bare(R"(\A[A-Za-z0-9_-]+\z)");
  return bare.found_in(key) ? key : toml_scalar(key);
}

std::string toml_value(const Json& value, bool may_break_lines) {
  if (!value.is_structured()) return toml_scalar(value);
  std::vector<std::string> parts;
  for (const auto& [key, each] : value.items())
    parts.push_back((value.is_object() ? toml_key(key) + " = " : "") + toml_value(each, false));
  if (value.is_object()) return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  const std::string line = fmt::format("[{}]", fmt::join(parts, ", "));
  return line.size() > 80 && may_break_lines ? fmt::format("[\n  {},\n]", fmt::join(parts, ",\n  ")) : line;
}

// Deeper tables are written on one line.
void add_toml_table(const Json& table, const std::string& path, int depth, std::string& text) {
  const auto is_section = [&](const Json& value) { return value.is_object() && depth < 2; };
  if (depth > 0 && (table.empty() || !std::ranges::all_of(table, is_section))) text += fmt::format("\n[{}]\n", path);
  for (const auto& [key, value] : table.items()) {
    if (!is_section(value)) text += fmt::format("{} = {}\n", toml_key(key), toml_value(value, true));
  }
  for (const auto& [key, value] : table.items()) {
    if (is_section(value)) add_toml_table(value, (depth > 0 ? path + "." : "") + toml_key(key), depth + 1, text);
  }
}

}  // namespace

// JSON's strings are TOML's, but for the one control character that JSON leaves bare.
std::string toml_scalar(const Json& value) { return replace_all(dump(value), "\x7F", "\\u007F"); }

std::string toml_text(const Json& settings) {
  std::string text;
  add_toml_table(settings, "", 0, text);
  return text;
}

}  // namespace evenhand
