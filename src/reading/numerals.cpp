#include "reading/numerals.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/phrases.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_digits = 40;

// The digits with a decimal point and no other marks; two such if a point could also part thousands.
std::vector<std::string> plain_digits(std::string_view digits) {
  static const Pattern plain(R"(^\d*\.?\d+$)");
  static const Pattern either(R"(^[1-9]\d{0,2}\.\d{3}$)");
  static const Pattern with_point(R"(^(?:[1-9]\d{0,2}([,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$)");
  static const Pattern with_comma(R"(^(?:\d+,\d\d?|0,\d+|[1-9]\d{0,2}([.' ])\d{3}(?:\1\d{3})*(?:,\d+)?)$)");
  static const Pattern western_marks("[,' ]");
  static const Pattern european_marks("[.' ]");
  if (digits.size() > most_digits) return {};
  if (either.found_in(digits)) return {std::string(digits), replace_all(digits, ".", "")};
  if (plain.found_in(digits) || with_point.found_in(digits)) return {western_marks.replace(digits, "")};
  if (with_comma.found_in(digits)) return {replace_all(european_marks.replace(digits, ""), ",", ".")};
  return {};
}

struct Written {
  std::string_view digits;
  bool is_negative = false;
  bool is_money = false;
  // The power of ten from an exponent and a multiplier.
  int power = 0;
};

std::optional<double> value_of(const Written& written, Range range) {
  std::vector<double> values;
  for (const std::string& digits : plain_digits(written.digits)) {
    // As text, since 1.1 × 1,000 is not 1,100 in floating point. Adding zero turns -0 into 0.
    const auto value = parse_number(fmt::format("{}{}e{}", written.is_negative ? "-" : "", digits, written.power));
    if (value) values.push_back(*value + 0.0);
  }
  if (values.size() < 2) return values.empty() ? std::nullopt : std::optional(values.front());
  const auto fits = [&](double value) { return value >= range.min && value <= range.max; };
  if (written.power != 0) return values[0];
  if (fits(values[0]) != fits(values[1])) return values[fits(values[0]) ? 0 : 1];
  // Nobody gives a price to three decimals, or pads a fraction with two zeros.
  return written.is_money || written.digits.ends_with("00") ? std::nullopt : std::optional(values[0]);
}

}  // namespace

std::vector<Numeral> numerals_in(std::string_view text, Range range) {
  enum Group { sign = 1, currency, inner_sign, digits, exponent };
  static const Pattern number = reading_pattern(
      R"((?i)(?:((?<![\w%)-])-|\b(?:minus|negative) )|(?<![\w+])\+)?(?:(?:\b(?:us|[acr])(?=\$))?(\p{Sc}|\b%currency%) ?(-)?)?)"
      R"(((?:(?<![\w.])\.)?\d++(?:[.,']\d++| \d{3}(?![\d%]))*+)(?:e([-+]?\d{1,3})\b)?|\b%spelt_number%\b)");
  static const Pattern multiplier(R"(^ ?([A-Za-z]{1,10})\b)");
  static const Pattern unit = reading_pattern(R"((?i)^ ?(?:(%|per ?cent\b)|(\p{Sc})(?!\d)|%currency%(?![a-z])))");
  static const Pattern scale =
      reading_pattern(R"((?i)^(?: ?%points%)?(?: ?/ ?| (?:out )?of (?:a possible )?)(\d{1,9}(?:\.\d+)?|five|ten)\b)");
  // "GPT-4", "10^4", "3rd", "10:30" and "1/2/2024" hold no number of their own.
  static const Pattern joined_before(R"((?:[\p{Latin}\d_^/]|[\p{Latin}\d][-.]|\d:)\z)");
  static const Pattern joined_after =
      reading_pattern(R"(^(?!%points%)(?:[\w^/]|[-:.,]\d|-\p{L}|\(\p{L}\)| \d+/| ?[x×*] ?\d))");
  static const Pattern rate(R"(^/ ?\p{L})");

  std::vector<Numeral> numerals;
  for (std::size_t from = 0; const auto match = number.find(text, from);) {
    Numeral numeral{.begin = match->begin, .end = match->end};
    const auto rest = [&] { return text.substr(numeral.end, most_digits); };
    Written written{.digits = match->groups[digits],
                    .is_negative = !match->groups[sign].empty() || !match->groups[inner_sign].empty(),
                    .is_money = !match->groups[currency].empty(),
                    .power = static_cast<int>(parse_number(match->groups[exponent]).value_or(0))};
    if (written.is_money && words_of(match->groups[currency]).empty()) numeral.unit = match->groups[currency];
    bool is_whole = !written.digits.empty();
    if (const auto word = multiplier.find(rest()); word && multiplier_named(lower(word->groups[1]))) {
      // With no currency, "5m" may be metres or minutes.
      const bool is_unit_too = word->groups[1] == "m" || word->groups[1] == "b";
      written.power += static_cast<int>(std::lround(std::log10(*multiplier_named(lower(word->groups[1])))));
      numeral.end += word->end;
      const auto after = unit.find(rest());
      is_whole = is_whole && (!is_unit_too || written.is_money || (after && after->groups[1].empty()));
    }
    if (const auto after = unit.find(rest())) {
      written.is_money = after->groups[1].empty();
      if (!written.is_money || !after->groups[2].empty()) numeral.unit = written.is_money ? after->groups[2] : "%";
      numeral.end += after->end;
    }
    if (const auto top = scale.find(rest())) {
      numeral.out_of = parse_number(top->groups[1]).value_or(lower(top->groups[1]) == "five" ? 5 : 10);
      numeral.end += top->end;
    }
    const std::size_t left = numeral.begin - std::min<std::size_t>(numeral.begin, 8);
    is_whole = is_whole && !joined_before.found_in(text.substr(left, numeral.begin - left)) &&
               (!joined_after.found_in(rest()) || rate.found_in(rest()));
    if (is_whole) numeral.value = value_of(written, range);
    from = numeral.end;
    numerals.push_back(std::move(numeral));
  }
  return numerals;
}

}  // namespace evenhand
