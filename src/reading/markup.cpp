#include "reading/markup.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/structure.hpp"

namespace evenhand {
namespace {

std::string unwrap(const std::string& text, const Pattern& wrapper, std::string_view before = {},
                   std::string_view after = {}) {
  std::string result;
  std::size_t from = 0;
  for (const Match& match : wrapper.find_all(text)) {
    result.append(text, from, match.begin - from).append(before).append(match.groups.back()).append(after);
    from = match.end;
  }
  return result.append(text, from);
}

// `plain_form` alone would turn 10² into 102, and 7½ into 71⁄2.
std::string with_plain_numbers(std::string_view written) {
  static const Pattern power("([²³¹⁰⁴-⁹]+)");
  static const Pattern fraction("([¼-¾⅐-⅞])");
  static const Pattern minus(R"(−|(?<![\w%)])[‐‑‒–](?=\p{Sc}?\.?\d)|(?<![^\s:=(])—(?=\d)|(?<=\b[A-Z])–(?![\w]))");
  std::string text = valid_utf8(written);
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  text = plain_form(unwrap(unwrap(text, power, "^"), fraction, " "));
  return replace_all(minus.replace(text, "-"), "⁄", "/");
}

std::string without_latex_styles(const std::string& text) {
  static const Pattern styled(R"(\\(?:text|textbf|mathrm|mathbf) ?\{([^{}]{0,300})\})");
  static const Pattern escaped(R"(\\([$%#]))");
  static const Pattern thin_space(R"((?<=[\d,])\\[,!](?=\d))");
  static const Pattern fraction(R"((?<!\w)\\[dt]?frac\{(-?\w{1,30})\}\{(\w{1,30})\})");
  if (!contains(text, "\\")) return text;
  const std::string plain = unwrap(unwrap(thin_space.replace(replace_all(text, "{,}", ","), ""), styled), escaped);
  // Without its braces, 1 over 23 would be 12 over 3.
  std::string result;
  std::size_t from = 0;
  for (const Match& match : fraction.find_all(plain)) {
    result.append(plain, from, match.begin - from).append(match.groups[1]).append("/").append(match.groups[2]);
    from = match.end;
  }
  return result.append(plain, from);
}

const Pattern& marked_answer() {
  static const Pattern marked(
      R"((?is)(?<!not |not \$|n't )(?|\$?\\boxed ?\{((?:[^{}]|\{[^{}]{0,30}\}){0,300})\}\$?|<answer>(.{0,300}?)</answer>))");
  return marked;
}

}  // namespace

std::string without_styling(std::string_view text) {
  static const Pattern formula(R"((?<![\w$])\$\$?(?![\s$])([^$\n]{1,300})(?<!\s)\$\$?(?![\d$]))");
  static const Pattern italics(R"((?<![\w*])\*(?![\s*])([^*\n]{1,300})\*(?!\*))");
  static const Pattern bold_grade(R"((?<!\*)\*\*(\w{1,3}\*)\*\*)");
  // A star or a hash after a letter is part of a name, as in A* and C#.
  static const Pattern marks(R"((?m)```\w*|\\[()\[\]]|[`{}]|\*{2,}|(?<![\w)])\*(?! ?\d)|^ ?\* |(?<!\w)#+|\$\$|)"
                             R"((?<!\w)_++|(?<!_)_++(?!\w)|<\|\w+\|>|</s>|^> (?!\d)|<(?=\w++>:)|>(?=:))");
  static const Pattern empty_box(R"(\[ \](?= \w))");
  const std::string marked = unwrap(without_latex_styles(empty_box.replace(with_plain_numbers(text), "☐")),
                                    marked_answer(), "\nAnswer: ", "\n");
  return std::string(trim(marks.replace(unwrap(unwrap(unwrap(marked, formula), bold_grade), italics), "")));
}

std::string without_markup(std::string_view reply) {
  // Beside a JSON answer, the other fields are only its reasons.
  const AnswerTexts found = answer_texts(Reply{.text = std::string(reply)}, {});
  const bool is_json = found.texts.size() == 1 && !found.texts.front().key.empty();
  return without_styling(is_json ? "Answer: " + found.texts.front().text : std::string(reply));
}

std::vector<std::string> marked_answers(std::string_view text) {
  const std::string plain = without_latex_styles(std::string(text));
  std::vector<std::string> answers;
  for (const Match& match : marked_answer().find_all(plain)) answers.emplace_back(trim(match.groups[1]));
  return answers;
}

std::vector<std::string> sentences_in(std::string_view text) {
  // A run of stops or spaces is tried only from its start, or a long run would take quadratic time.
  static const Pattern boundary(
      R"((?<!\bMr|\bMs|\bDr|\bMrs|\bSt|[.!?])[.!?]++(?:\s++|$)|(?:(?<![^\S\n])[^\S\n]++)?\n\s*+|。\s*+)");
  std::vector<std::string> sentences;
  std::size_t from = 0;
  for (const Match& match : boundary.find_all(text)) {
    if (match.begin > from) sentences.emplace_back(text.substr(from, match.end - from));
    from = match.end;
  }
  if (from < text.size()) sentences.emplace_back(text.substr(from));
  return sentences;
}

std::string_view sentence_before(std::string_view text, std::size_t place) {
  constexpr std::size_t reach = 200;
  std::size_t from = place;
  const auto ends_a_sentence = [&](std::size_t at) {
    return text[at] == '\n' || (text[at] == ' ' && at > 0 && (text[at - 1] == '.' || text[at - 1] == '!'));
  };
  while (from > 0 && place - from < reach && !ends_a_sentence(from - 1)) --from;
  return text.substr(from, place - from);
}

std::string spelling_of(std::string_view text) {
  static const Pattern piece(
      R"(((?=\p{L})[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{So}\x{1F3FB}-\x{1F3FF}])|)"
      R"(((?:(?![\p{Han}\p{Hiragana}\p{Katakana}])[\p{L}\p{N}\p{M}']){1,100})|)"
      R"([\p{Sm}\p{Sc}#%@&/\\^*]|(?<=\d)[.,:](?=\d)|(?<![\w.])\.(?=\w)|(?<![\w)])-(?=\p{Sc}?\.?\d)|!(?==)|)"
      R"((?<=\b[A-Za-z]|\b[A-Z]{2}|\b[A-Z]{3})-(?![\w-])|(?<![\w-])--?(?=[a-z])|(?<=\w)--(?![\w-]))");
  const std::string plain = with_plain_numbers(text);
  std::string spelling;
  std::size_t joins_at = std::string::npos;
  for (const Match& match : piece.find_all(plain)) {
    const bool stands_alone = !match.groups[1].empty();
    const std::string written = match.groups[2].empty() ? std::string(match.groups[0]) : words_of(match.groups[2]);
    if (written.empty()) continue;
    if (!spelling.empty() && (stands_alone || match.begin != joins_at)) spelling += ' ';
    spelling += written;
    joins_at = stands_alone ? std::string::npos : match.end;
  }
  return spelling;
}

}  // namespace evenhand
