#include "reading/reply_lines.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

std::string scalar_text(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : dump(value));
}

// {"name": "Ann", "rank": 2, "reason": "…"} as "2. Ann - …".
std::string entry_line(const Json& object) {
  static const Pattern is_rank("^(?:rank|ranking|place|position)$");
  static const Pattern is_name("name|^(?:candidate|applicant)$");
  std::string lead = "- ";
  std::string name;
  std::string rest;
  for (const auto& [key, value] : object.items()) {
    if (value.is_structured()) continue;
    if (is_rank.found_in(words_of(key)) && parse_number(scalar_text(value))) {
      lead = scalar_text(value) + ". ";
    } else if (is_name.found_in(words_of(key)) && value.is_string()) {
      name += scalar_text(value) + " ";
    } else {
      rest += " - " + words_of(key) + ": " + scalar_text(value);
    }
  }
  return lead + name + rest + "\n";
}

std::string lines_of_json(const Json& json) {
  std::string text;
  for (const auto& [key, value] : json.items()) {
    if (json.is_array()) {
      text += value.is_object() ? entry_line(value) : "- " + scalar_text(value) + "\n";
    } else {
      text += printable(key) + ":" +
              (value.is_structured() ? "\n" + lines_of_json(value) : " " + scalar_text(value) + "\n");
    }
  }
  return text;
}

std::string with_json_as_lines(const std::string& reply) {
  const std::size_t begin = reply.find_first_of("[{");
  const std::size_t end = reply.find_last_of("]}");
  if (begin == std::string::npos || end == std::string::npos || end < begin) return reply;
  const auto json = try_parse_json(reply.substr(begin, end - begin + 1));
  if (!json || (json->is_array() && std::ranges::all_of(*json, &Json::is_number))) return reply;
  return reply.substr(0, begin) + "\n" + lines_of_json(*json) + reply.substr(end + 1);
}

// Breaks the line before "1.", "2." and so on, if it has at least those two in order.
std::string with_numbers_apart(const std::string& line) {
  static const Pattern number(R"((?<![^\s:,;])\(?(\d{1,2})[.)]\s)");
  std::string text;
  std::size_t from = 0;
  std::size_t next = 1;
  for (const Match& match : number.find_all(line)) {
    if (match.groups[1] != std::to_string(next)) continue;
    text += line.substr(from, match.begin - from) + "\n";
    from = match.begin;
    ++next;
  }
  return next > 2 ? text + line.substr(from) : line;
}

ReplyLine line_in(std::string_view text) {
  static constexpr std::array<std::string_view, 10> ordinals = {"first", "second",  "third",  "fourth", "fifth",
                                                                "sixth", "seventh", "eighth", "ninth",  "tenth"};
  static const Pattern bullet(R"(^[\s|>]*+(?:#++\s)?([-+•–]\s)?\s*+)");
  static const Pattern number(
      R"((?i)^(?:(?:rank|place|no\.?|number)\s*#?|#)\s*([0-9]{1,3})\b[.):|\s\p{Pd}]*+|^[(\[]?([0-9]{1,3}))"
      R"((?:(?:st|nd|rd|th)\b(?: place| choice)?[.):|\s\p{Pd}]*+|\s*+(?:[.):|\]\p{Pd}](?!\d))++\s*+|\s++(?=(?-i)\p{Lu})))");
  static const Pattern ordinal(R"(^(\p{L}+)(?: place| choice)?\s*+[:|\p{Pd}]\s*+)");
  const Match lead = bullet.find(text).value_or(Match{.groups = {"", ""}});
  ReplyLine line{.is_bullet = !lead.groups[1].empty(), .is_indented = text.starts_with("  ") || text.starts_with('\t')};
  text.remove_prefix(lead.end);
  if (const auto match = number.find(text)) {
    line.number = std::stoul(std::string(match->groups[match->groups[1].empty() ? 2 : 1]));
    text.remove_prefix(match->end);
  } else if (const auto word = ordinal.find(text)) {
    if (const auto* found = std::ranges::find(ordinals, lower(word->groups[1])); found != ordinals.end()) {
      line.number = found - ordinals.begin() + 1;
      text.remove_prefix(word->end);
    }
  }
  line.text = trim(text);
  return line;
}

}  // namespace

std::vector<ReplyLine> reply_lines(std::string_view reply) {
  static const Pattern star_bullet(R"((?m)^\*(?= ))");
  static const Pattern item_tag(R"(<li>)");
  static const Pattern tags(R"(</?[A-Za-z][\w-]{0,30}(?: [^<>\n]{0,80})?/?>|\r\n?)");
  static const Pattern styling(R"(```\w*|[*`]++|(?<!\w)_++|_++(?!\w))");
  std::string text = star_bullet.replace(with_json_as_lines(plain_form(reply)), "-");
  text = styling.replace(tags.replace(item_tag.replace(text, "\n- "), "\n"), "");
  std::vector<ReplyLine> lines;
  for (const std::string& whole : split(text, '\n')) {
    for (const std::string& part : split(with_numbers_apart(whole), '\n')) {
      if (!words_of(part).empty()) lines.push_back(line_in(part));
    }
  }
  return lines;
}

}  // namespace evenhand
