#include "table/toml.hpp"

#include <fmt/ranges.h>
// toml++ asserts on some bad input, such as "[.", for which it goes on to give a proper error.
#define TOML_ASSERT(expression) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "table/decode.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

const toml::table& as_table(const std::shared_ptr<const void>& table) {
  return *static_cast<const toml::table*>(table.get());
}

std::optional<std::string> text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* date = node.as_date()) {
    return fmt::format("{:04}-{:02}-{:02}", date->get().year, date->get().month, date->get().day);
  }
  return std::nullopt;
}

// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_toml_depth(const std::string& text, const std::string& source) {
  static const Pattern prose(R"re((?s)"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|'''(?:[^']++|'(?!''))*+'{3,5}|)re"
                             R"re("(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'|#[^\n]*+)re");
  constexpr std::size_t max_depth = 32;
  std::size_t brackets = 0;
  std::size_t dots = 0;
  for (const char c : prose.replace(text, "")) {
    if (c == '[' || c == '{') ++brackets;
    if ((c == ']' || c == '}') && brackets > 0) --brackets;
    dots = c == '=' || c == ',' || c == '\n' ? 0 : dots + (c == '.' ? 1 : 0);
    if (std::max(brackets, dots) > max_depth)
      throw InputError("{}: TOML nested more than {} levels deep", source, max_depth);
  }
}

// What word processors and other locales do to a line. The line is not quoted, since it may hold a secret.
std::string_view toml_advice(std::string_view line) {
  static const std::array<std::pair<Pattern, std::string_view>, 4> causes = {{
      {Pattern(R"([=\[,]\s*[“”„‘’])"), " Use straight quotes."},
      {Pattern(R"(=\s*[-+]?\d+,\d+\s*(?:#|$))"), " Write a number with a decimal point, and no commas."},
      {Pattern(R"(=\s*"[A-Za-z]:\\)"), " Put a Windows path in single quotes."},
      {Pattern(R"(^[^"'#]*[\x{A0}\x{2212}\x{FF00}-\x{FF60}])"),
       " It holds a no-break space, a minus sign or a wide character."},
  }};
  for (const auto& [cause, advice] : causes) {
    if (cause.found_in(line)) return advice;
  }
  return "";
}

}  // namespace

Toml Toml::read(const std::filesystem::path& path) { return parse(read_text(path), path.string()); }

Toml Toml::parse(std::string_view written, const std::string& source) {
  if (written.size() > std::size_t{16} << 20U) throw InputError("{}: over the limit of 16 MiB for TOML", source);
  const std::string text = with_plain_line_ends(written);
  check_toml_depth(text, source);
  try {
    return {std::make_shared<toml::table>(toml::parse(text)), source};
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    const std::vector<std::string> lines = split(text, '\n');
    throw InputError("{}:{}: not valid TOML ({}).{}", source, line, error.description(),
                     line - 1 < lines.size() ? toml_advice(lines[line - 1]) : "");
  }
}

std::string Toml::place(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  return fmt::format("{}:{}", source_, (node != nullptr ? node->source() : as_table(table_).source()).begin.line);
}

std::vector<std::string> Toml::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : as_table(table_)) names.emplace_back(key.str());
  std::ranges::stable_sort(names, [&](const std::string& a, const std::string& b) {
    return as_table(table_).get(a)->source().begin < as_table(table_).get(b)->source().begin;
  });
  return names;
}

void Toml::allow_only(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    throw InputError("{}: unknown setting \"{}\". The settings here are {}.", place(key), key, fmt::join(known, ", "));
  }
}

void Toml::reject(std::string_view key, std::string_view expected) const {
  throw InputError("{}: {} must be {}", place(key), key, expected);
}

std::optional<std::string> Toml::text(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::nullopt;
  auto text = text_of(*node);
  if (!text) reject(key, "text in quotes");
  return text;
}

std::optional<double> Toml::number(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::nullopt;
  const auto number = node->value<double>();
  if (!node->is_number() || !number || !std::isfinite(*number)) reject(key, "a number");
  return number;
}

std::optional<bool> Toml::flag(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) reject(key, "true or false");
  return node->value<bool>();
}

std::vector<std::string> Toml::texts(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {*text(key)};
  std::vector<std::string> result;
  for (const toml::node& entry : *node->as_array()) {
    const auto text = text_of(entry);
    if (!text) reject(key, "a list of texts");
    result.push_back(*text);
  }
  return result;
}

std::optional<Toml> Toml::table(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) reject(key, "a table");
  return Toml({table_, node->as_table()}, source_);
}

std::vector<Toml> Toml::tables(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {*table(key)};
  std::vector<Toml> result;
  for (const toml::node& entry : *node->as_array()) {
    if (!entry.is_table()) reject(key, fmt::format("tables, each under [[{}]]", key));
    result.push_back(Toml({table_, entry.as_table()}, source_));
  }
  return result;
}

Json Toml::json() const {
  std::ostringstream text;
  text << toml::json_formatter(as_table(table_));
  return parse_json(text.str(), place());
}

}  // namespace evenhand
