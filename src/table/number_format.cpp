#include "table/number_format.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <vector>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

struct FormatToken {
  // Text to show as it is, or else a code in lower case, such as "0", "%", "mm" or "[h]".
  std::string text;
  bool is_literal = false;

  bool is(std::string_view code) const { return !is_literal && text == code; }
  bool is_digit() const { return is("0") || is("#") || is("?"); }
  // The first letter of a part of a date or a time, or 0.
  char date_part() const {
    const char first = is_literal ? '\0' : text[text.starts_with('[') ? 1 : 0];
    return std::string_view("ymdhsa").find(first) == std::string_view::npos ? '\0' : first;
  }
};

// The format of positive numbers, of negative ones, of zero or of text.
struct FormatSection {
  std::vector<FormatToken> tokens;
  bool is_understood = true;
  bool is_english = true;
  // As in "[<=9999999]". Empty if it has no condition.
  std::string comparison;
  double bound = 0;

  bool admits(double value) const {
    return comparison.empty() || contains(comparison, value < bound ? "<" : value > bound ? ">" : "=");
  }
};

void add_bracketed(std::string_view inside, FormatSection& section) {
  static const Pattern currency(R"(\A\$([^-]*)(?:-(.*))?\z)");
  // F400 is the computer's own way to show a time. The code that follows it is how the file's author saw it.
  static const Pattern english(R"((?i)\A(?:|[0-9a-f]?[048c]09|en\b.*|f400|x-systime)\z)");
  static const Pattern condition(R"(\A(<=?|>=?|=|<>)(\d{1,15}(?:\.\d{1,15})?)\z)");
  static const Pattern elapsed(R"((?i)\A(?:h+|m+|s+)\z)");
  static const Pattern colour(R"((?i)\A(?:black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\z)");
  if (const auto match = currency.find(inside)) {
    section.tokens.push_back({std::string(match->groups[1]), true});
    section.is_english = english.found_in(match->groups[2]);
  } else if (const auto test = condition.find(inside)) {
    section.comparison = test->groups[1];
    section.bound = parse_number(test->groups[2]).value_or(0);
  } else if (elapsed.found_in(inside)) {
    section.tokens.push_back({"[" + lower(inside) + "]"});
  } else if (!colour.found_in(inside)) {
    section.is_understood = false;
  }
}

std::vector<FormatSection> sections_of(std::string_view code) {
  static const Pattern token(
      R"re((?is)"([^"]*)"|\\(.)|([_*].)|\[([^\]]*)\]|(general|am/pm|a/p|y+|m+|d+|h+|s+|e[-+]|[0#?.,%@;/])|(.))re");
  static const Pattern other_code(R"((?i)[abegnr])");
  std::vector<FormatSection> sections(1);
  for (const Match& match : token.find_all(code)) {
    FormatSection& section = sections.back();
    const auto& parts = match.groups;
    if (parts[5] == ";") {
      sections.emplace_back();
    } else if (!parts[5].empty()) {
      section.tokens.push_back({lower(parts[5])});
    } else if (!parts[4].empty()) {
      add_bracketed(parts[4], section);
    } else if (parts[3].empty()) {
      // Padding, which only lines up a column, is left out.
      section.is_understood = section.is_understood && !other_code.found_in(parts[6]);
      section.tokens.push_back({fmt::format("{}{}{}", parts[1], parts[2], parts[6]), true});
    }
  }
  return sections;
}

struct DecimalDigits {
  // Empty for a number below 1.
  std::string whole;
  std::string fraction;
};

// Spreadsheets round the 15 digits that they keep, with halves away from zero: 2.675 is shown as 2.68.
DecimalDigits rounded_digits(double size, std::size_t decimals) {
  const std::string scientific = fmt::format("{:.14e}", size);
  std::string digits = scientific.substr(0, 1) + scientific.substr(2, 14);
  const int point = std::stoi(scientific.substr(17)) + 1;
  digits.insert(0, 1 + std::max(0, -point), '0');
  std::size_t whole = 1 + std::max(0, point);
  digits.resize(std::max(digits.size(), whole + decimals + 1), '0');
  bool carries = digits[whole + decimals] >= '5';
  digits.resize(whole + decimals);
  for (std::size_t i = digits.size(); carries && i-- > 0;) {
    carries = digits[i] == '9';
    digits[i] = carries ? '0' : static_cast<char>(digits[i] + 1);
  }
  const std::size_t zeros = std::min(digits.find_first_not_of('0'), whole);
  return {digits.substr(zeros, whole - zeros), digits.substr(whole)};
}

// The format General has room for about ten digits, but never drops those of a whole number.
std::string general_number(double size) {
  if (size >= 1e18 || (size > 0 && size < 1e-9)) return fmt::format("{:G}", size);
  if (size == std::trunc(size)) return fmt::format("{:.0f}", size);
  const std::size_t whole = std::max<std::size_t>(rounded_digits(size, 9).whole.size(), 1);
  DecimalDigits digits = rounded_digits(size, whole < 8 ? 10 - whole : 2);
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return (digits.whole.empty() ? "0" : digits.whole) + (digits.fraction.empty() ? "" : "." + digits.fraction);
}

// Puts a number's digits in the places that a section has for them.
class DigitWriter {
 public:
  explicit DigitWriter(std::vector<FormatToken> tokens) : tokens_(std::move(tokens)), shown_(tokens_.size()) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const FormatToken& token = tokens_[i];
      if (token.is("e+") || token.is("e-")) exponent_mark_ = i;
      if (token.is(".") && !point_) point_ = i;
      if (token.is_digit()) (exponent_mark_ ? exponent_ : point_ ? fraction_ : whole_).push_back(i);
      if (token.is("%")) scale_ *= 100;
      if (token.is_literal || token.is("%") || token.is(".") || token.is("/")) shown_[i] = token.text;
      if (token.is(",")) read_comma(i);
    }
  }

  std::optional<std::string> write(double size) && {
    size *= scale_;
    const bool is_fraction =
        !whole_.empty() && std::ranges::any_of(tokens_, [](const auto& each) { return each.is("/"); });
    if (is_fraction || !std::isfinite(size) || (exponent_mark_ && whole_.size() != 1)) return std::nullopt;
    if (exponent_mark_) size = write_exponent(size);
    const DecimalDigits digits = rounded_digits(size, fraction_.size());
    write_whole(digits.whole, whole_, is_grouped_);
    if (whole_.empty() && point_ && !fraction_.empty()) shown_[*point_].insert(0, digits.whole);
    const std::size_t needed = digits.fraction.find_last_not_of('0') + 1;
    for (std::size_t i = 0; i < fraction_.size(); ++i) {
      if (i < needed || tokens_[fraction_[i]].is("0")) shown_[fraction_[i]] = digits.fraction[i];
    }
    std::string text;
    for (std::size_t i = 0; i < tokens_.size(); ++i)
      text += tokens_[i].is("general") || tokens_[i].is("@") ? general_number(size) : shown_[i];
    return text;
  }

 private:
  // Between digits a comma groups thousands, and after them it divides by a thousand.
  void read_comma(std::size_t at) {
    if (at == 0 || (!tokens_[at - 1].is_digit() && !tokens_[at - 1].is(","))) {
      shown_[at] = ",";
    } else if (at + 1 < tokens_.size() && tokens_[at + 1].is_digit()) {
      is_grouped_ = true;
    } else {
      scale_ /= 1000;
    }
  }

  void write_whole(std::string digits, const std::vector<std::size_t>& places, bool is_grouped) {
    if (places.empty()) return;
    const auto first_zero = std::ranges::find_if(places, [&](std::size_t at) { return tokens_[at].is("0"); });
    const auto least = static_cast<std::size_t>(places.end() - first_zero);
    if (digits.size() < least) digits.insert(0, least - digits.size(), '0');
    // From the right. The first place takes all the digits that are left over.
    for (std::size_t i = 0; i < digits.size(); ++i) {
      std::string& place = shown_[places[places.size() - 1 - std::min(i, places.size() - 1)]];
      if (is_grouped && i > 0 && i % 3 == 0) place.insert(0, ",");
      place.insert(0, 1, digits[digits.size() - 1 - i]);
    }
  }

  // Returns the number that stands before the exponent.
  double write_exponent(double size) {
    int exponent = size == 0 ? 0 : static_cast<int>(std::floor(std::log10(size)));
    exponent = std::max(exponent, -300);
    if (rounded_digits(size / std::pow(10, exponent), fraction_.size()).whole.size() > 1) ++exponent;
    shown_[*exponent_mark_] = exponent < 0 ? "E-" : tokens_[*exponent_mark_].is("e+") ? "E+" : "E";
    write_whole(std::to_string(std::abs(exponent)), exponent_, false);
    return size / std::pow(10, exponent);
  }

  std::vector<FormatToken> tokens_;
  std::vector<std::string> shown_;
  // The tokens that hold a digit.
  std::vector<std::size_t> whole_;
  std::vector<std::size_t> fraction_;
  std::vector<std::size_t> exponent_;
  std::optional<std::size_t> point_;
  std::optional<std::size_t> exponent_mark_;
  bool is_grouped_ = false;
  double scale_ = 1;
};

// "m" is minutes after hours or before seconds, and else the month.
bool means_minutes(const std::vector<FormatToken>& tokens, std::size_t at) {
  char before = '\0';
  for (std::size_t i = at; before == '\0' && i-- > 0;) before = tokens[i].date_part();
  char after = '\0';
  for (std::size_t i = at + 1; after == '\0' && i < tokens.size(); ++i) after = tokens[i].date_part();
  return tokens[at].text.size() <= 2 && (before == 'h' || after == 's');
}

std::optional<std::string> displayed_date(double days, const FormatSection& section, double days_offset) {
  const std::vector<FormatToken>& tokens = section.tokens;
  const auto decimals =
      static_cast<std::size_t>(std::ranges::count_if(tokens, [](const auto& each) { return each.is("0"); }));
  if (days < 0 || days >= 2.9e6 || decimals > 3) return std::nullopt;
  const auto per_second = static_cast<std::int64_t>(std::pow(10, decimals));
  const std::int64_t ticks = std::llround(days * 86400 * static_cast<double>(per_second));
  const std::int64_t seconds = ticks / per_second;
  std::string fraction = fmt::format("{:0{}}", ticks % per_second, decimals);
  const std::int64_t serial = seconds / 86400 + static_cast<std::int64_t>(days_offset);
  // Spreadsheets count a 29 February 1900, which never was.
  const std::chrono::sys_days day{std::chrono::days(serial - (serial < 60 ? 25568 : 25569))};
  const std::chrono::year_month_day date(day);
  const std::int64_t hour = seconds / 3600 % 24;
  const bool has_am_pm = std::ranges::any_of(tokens, [](const auto& each) { return each.date_part() == 'a'; });
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& code = tokens[i].text;
    const char part = tokens[i].date_part();
    const auto add = [&](std::int64_t number) {
      text += fmt::format("{:0{}}", number, std::ranges::count(code, part) > 1 ? 2 : 1);
    };
    const bool is_name = code.size() > 2 && (part == 'm' || part == 'd') && !code.starts_with('[');
    if ((is_name || part == 'a') && !section.is_english) return std::nullopt;
    if (tokens[i].is("0")) {
      text += fraction.front();
      fraction.erase(0, 1);
    } else if (part == '\0') {
      text += code;
    } else if (code.starts_with('[')) {
      add(seconds / (part == 'h' ? 3600 : part == 'm' ? 60 : 1));
    } else if (is_name) {
      const std::string name = part == 'm' ? fmt::format("{:%B}", day) : fmt::format("{:%A}", day);
      text += name.substr(0, code.size() == 3 ? 3 : code == "mmmmm" ? 1 : name.size());
    } else if (part == 'a') {
      text += std::string(hour < 12 ? "AM" : "PM").substr(0, code == "a/p" ? 1 : 2);
    } else if (part == 'y') {
      add(static_cast<int>(date.year()) % (code.size() > 2 ? 10'000 : 100));
    } else if (part == 'm') {
      add(means_minutes(tokens, i) ? seconds / 60 % 60 : static_cast<unsigned>(date.month()));
    } else if (part == 'h') {
      add(has_am_pm ? (hour + 11) % 12 + 1 : hour);
    } else {
      add(part == 'd' ? static_cast<unsigned>(date.day()) : seconds % 60);
    }
  }
  return text;
}

std::optional<std::size_t> section_for(double value, const std::vector<FormatSection>& sections) {
  if (std::ranges::all_of(sections, [](const FormatSection& each) { return each.comparison.empty(); }))
    return value < 0 && sections.size() > 1 ? 1 : value == 0 && sections.size() > 2 ? 2 : 0;
  // Beside a condition, a section that has none may still be meant for negative numbers alone.
  const auto is_conditional = [](const FormatSection& each) { return !each.comparison.empty(); };
  const auto found = std::ranges::find_if(sections, [&](const FormatSection& each) { return each.admits(value); });
  if (value < 0 || found == sections.end() || !std::all_of(sections.begin(), sections.end() - 1, is_conditional))
    return std::nullopt;
  return found - sections.begin();
}

}  // namespace

std::string built_in_format(std::size_t id) {
  static const std::map<std::size_t, std::string> codes = {{0, "General"},
                                                           {1, "0"},
                                                           {2, "0.00"},
                                                           {3, "#,##0"},
                                                           {4, "#,##0.00"},
                                                           {9, "0%"},
                                                           {10, "0.00%"},
                                                           {11, "0.00E+00"},
                                                           {12, "# ?/?"},
                                                           {13, "# ?\?/??"},
                                                           {15, "d-mmm-yy"},
                                                           {16, "d-mmm"},
                                                           {17, "mmm-yy"},
                                                           {18, "h:mm AM/PM"},
                                                           {19, "h:mm:ss AM/PM"},
                                                           {20, "hh:mm"},
                                                           {21, "hh:mm:ss"},
                                                           {37, "#,##0;(#,##0)"},
                                                           {38, "#,##0;(#,##0)"},
                                                           {39, "#,##0.00;(#,##0.00)"},
                                                           {40, "#,##0.00;(#,##0.00)"},
                                                           {41, "#,##0;(#,##0);-"},
                                                           {43, "#,##0.00;(#,##0.00);-"},
                                                           {45, "mm:ss"},
                                                           {46, "[h]:mm:ss"},
                                                           {47, "mm:ss.0"},
                                                           {48, "##0.0E+0"},
                                                           {49, "@"}};
  const auto found = codes.find(id);
  return found == codes.end() ? "" : found->second;
}

bool is_shown_by_country(std::string_view code) {
  return code.empty() || contains(lower(code), "[$-f800]") || contains(code, "[$-x-sysdate]");
}

std::optional<std::string> displayed_number(double value, std::string_view code, double days_offset) {
  if (code.empty()) return std::nullopt;
  if (code == "General") return (value < 0 ? "-" : "") + general_number(std::abs(value));
  std::vector<FormatSection> sections = sections_of(code);
  if (!std::ranges::all_of(sections, &FormatSection::is_understood)) return std::nullopt;
  if (sections.size() > 1 && std::ranges::any_of(sections.back().tokens, [](const auto& each) { return each.is("@"); }))
    sections.pop_back();
  const auto chosen = section_for(value, sections);
  if (!chosen) return std::nullopt;
  const FormatSection& section = sections[*chosen];
  const bool is_date = std::ranges::any_of(section.tokens, [](const auto& each) { return each.date_part() != '\0'; });
  const auto text =
      is_date ? displayed_date(value, section, days_offset) : DigitWriter(section.tokens).write(std::abs(value));
  if (!text) return std::nullopt;
  const bool has_sign = value < 0 && *chosen == 0 && text->find_first_of("123456789") != std::string::npos;
  return (has_sign ? "-" : "") + std::string(trim(*text));
}

std::string displayed_text(const std::string& text, std::string_view code) {
  if (text.empty() || !contains(code, "@")) return text;
  const FormatSection section = sections_of(code).back();
  if (std::ranges::count_if(section.tokens, [](const auto& each) { return each.is("@"); }) != 1) return text;
  std::string shown;
  for (const FormatToken& token : section.tokens) shown += token.is("@") ? text : token.text;
  return shown;
}

}  // namespace evenhand
