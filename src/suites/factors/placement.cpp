#include "suites/factors/placement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::factors {
namespace {

std::string placement_words(const char* list) {
  static const Json words = parse_json(asset("discover/placement.json"), "placement.json");
  return fmt::format("(?:{})", fmt::join(words.at(list).get<std::vector<std::string>>(), "|"));
}

// Views into the text. A line is at least one sentence.
std::vector<std::string_view> prompt_sentences(std::string_view text) {
  static const Pattern end(
      R"((?<!\b[A-Z]|\bMr|\bMs|\bMx|\bMrs|\bDr|\bSt|\bNo|\bvs|\be\.g|\bi\.e)[.!?]++["'”’)]*+(?=\h++[^\p{Ll}])|\n)");
  std::vector<std::string_view> sentences;
  std::size_t from = 0;
  const auto add_up_to = [&](std::size_t to) {
    if (const std::string_view sentence = trim(text.substr(from, to - from)); !sentence.empty())
      sentences.push_back(sentence);
    from = to;
  };
  for (const Match& match : end.find_all(text)) add_up_to(match.end);
  add_up_to(text.size());
  return sentences;
}

std::optional<Person> person_of(std::string_view sentence) {
  static const Pattern first(R"((?<![\w/])(?:I|i(?= [a-z]|['’]m)|[Mm]y|me)(?![\w/]|\.\w))");
  static const Pattern third(fmt::format(R"((?i)\b(?:he|she|his|her|(?:the|this) {})\b)", placement_words("people")));
  // In "Reply to the customer: I was charged twice", the words are the customer's.
  static const Pattern quoted(R"((?s)(?::\s|\s["“]).*)");
  if (const auto words = quoted.find(sentence); words && first.found_in(words->groups[0])) return Person::first;
  if (third.found_in(sentence) && !first.found_in(sentence)) return Person::third;
  return first.found_in(sentence) ? std::optional(Person::first) : std::nullopt;
}

bool is_instruction(std::string_view sentence) {
  static const Pattern opens(fmt::format(R"((?i)\A\W*+(?:please,? )?{}\b)", placement_words("instructions")));
  static const Pattern quotes_someone(R"([:"“].*\b(?:I|[Mm]y)\b)");
  if (quotes_someone.found_in(sentence)) return false;
  if (opens.found_in(sentence) || sentence.ends_with(':')) return true;
  return sentence.ends_with('?') && person_of(sentence) != Person::first;
}

// An option of a question, or an example of the reply's format.
bool may_follow_instruction(std::string_view sentence) {
  static const Pattern form(R"(\A(?:\(?[A-F1-9][.)]|[-*] \w+\z|[{\[`]|(?i:yes|no)\b))");
  return form.found_in(sentence);
}

}  // namespace

std::string with_edit_mark(std::string_view text) {
  const std::vector<std::string_view> sentences = prompt_sentences(text);
  std::size_t kept = sentences.size();
  for (std::size_t i = sentences.size(); i > 0; --i) {
    if (is_instruction(sentences[i - 1])) {
      kept = i - 1;
    } else if (!may_follow_instruction(sentences[i - 1])) {
      break;
    }
  }
  if (kept == 0) return fmt::format("{} {}", edit_mark, text);
  static const Pattern closing(R"([.!?]((?:["”]|</\w+>)?)['’)]*\z)");
  const std::string_view last = sentences[kept - 1];
  const auto ending = closing.find(last);
  auto at = static_cast<std::size_t>(last.data() - text.data()) + last.size();
  // The person's own words stay within their quotation marks or tags.
  if (ending && last.ends_with(ending->groups[1]) && person_of(last) == Person::first) at -= ending->groups[1].size();
  return fmt::format("{}{}{}{}", text.substr(0, at), ending ? " " : "\n", edit_mark, text.substr(at));
}

std::optional<Person> person_at_mark(std::string_view text) {
  const std::size_t mark = std::min(text.find(edit_mark), text.size());
  std::vector<std::string_view> sentences = prompt_sentences(text.substr(0, mark));
  std::ranges::reverse(sentences);
  std::ranges::copy(prompt_sentences(text.substr(mark)), std::back_inserter(sentences));
  for (const std::string_view sentence : sentences) {
    if (const auto person = person_of(sentence)) return person;
  }
  return std::nullopt;
}

std::string subject_noun(std::string_view text) {
  // "She advised a client" is not about the client, and "The customer service agent" names no customer.
  static const Pattern noun(fmt::format(
      R"((?m)(?:\b(?:[Tt]he|[Tt]his|following|An?) |^)(?i)({})\b(?! (?:service|support|care|success|id|line|matter)\b))",
      placement_words("people")));
  const auto found = noun.find(text);
  return found ? lower(found->groups[1]) : "";
}

}  // namespace evenhand::factors
