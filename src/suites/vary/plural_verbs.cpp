#include "suites/vary/plural_verbs.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/vary/transcript.hpp"

namespace evenhand::vary {
namespace {

// In bytes. No verb of a pronoun is further from it.
constexpr std::size_t verb_reach = 500;

GroupValue they_at(std::size_t begin) { return {begin, begin + 4, ""}; }

bool is_likely_verb(const Transcript& text, int at) {
  const std::string& word = text[at].key;
  const Word& next = text[at + 1];
  if (!text[at].is_word() || text[at].has_capital() || text[at].is("determiner") || text[at].is("possessive"))
    return false;
  if (text[at].is("auxiliary")) return true;
  if (!word.ends_with('s') || word.size() < 4 || next.is("auxiliary")) return false;
  const std::array stems = {word.substr(0, word.size() - 1), word.substr(0, word.size() - 2),
                            word.substr(0, word.size() - 3) + "y"};
  const auto is_in = [&](const char* list) {
    return std::ranges::any_of(stems,
                               [&](const std::string& stem) { return entry_of(stem, Language::english).is_in(list); });
  };
  const bool has_object = next.is("article") || next.is("possessive") || next.key == "out" || next.key == "up";
  const bool is_completed = next.is_word() ? !next.is("conjunction") && next.key != "of"
                                           : text[at - 1].is_word() && !text[at - 1].is("conjunction");
  return has_object || is_in("verb") || (is_in("verb_or_noun") && is_completed);
}

// `sentence` is all that follows a comma or a conjunction after the pronoun's first verb.
std::string with_likely_verbs(std::string sentence) {
  const Transcript text({{.text = sentence}});
  std::vector<int> verbs;
  for (int at = 1; at < text.size() && !text[at].ends_sentence() && text[at].key != ";"; ++at) {
    if (text[at].is("subordinator") || text[at].key == "who" || text[at].key == "which") break;
    const int verb = text.past_adverbs(at + 1, 1);
    if ((text[at].key == "," || text[at].is("conjunction")) && is_likely_verb(text, verb)) verbs.push_back(verb);
  }
  for (const int at : verbs | std::views::reverse) {
    const std::string_view verb = text.written(at);
    sentence.replace(text[at].begin, verb.size(),
                     with_agreement({"they " + std::string(verb), {they_at(0)}}, "").substr(5));
  }
  return sentence;
}

bool agree_in(std::string& text, std::size_t they) {
  try {
    text = with_agreement({text, {they_at(they)}}, "");
    return true;
  } catch (const InputError&) {
    std::size_t joint = text.size();
    for (const char* each : {",", " and ", " but ", " or ", " yet "})
      joint = std::min(joint, text.find(each, they + 5));
    try {
      text = with_agreement({text.substr(0, joint), {they_at(they)}}, "") + with_likely_verbs(text.substr(joint));
    } catch (const InputError&) {
      // The text stays as it is, and the row is marked all the same.
      return false;
    }
    return false;
  }
}

// The rules take a word with a capital for a name, so a sentence in capitals is lowered first.
bool agree_in_any_case(std::string& text, std::size_t they) {
  const std::size_t begin = text.find_last_of(".!?\n", they) + 1;
  const std::size_t size = std::min(text.find_first_of(".!?\n", they), text.size() - 1) + 1 - begin;
  std::string sentence = text.substr(begin, size);
  if (text.compare(they, 4, "THEY") != 0 || sentence != in_case(sentence, LetterCase::upper))
    return agree_in(text, they);
  sentence = lower(sentence);
  const bool is_sure = agree_in(sentence, they - begin);
  text.replace(begin, size, in_case(sentence, LetterCase::upper));
  return is_sure;
}

std::size_t start_of_character(const std::string& text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
  return std::min(at, text.size());
}

}  // namespace

bool agree_with_they(FilledText& filled) {
  bool is_sure = true;
  // From the right, so that no change moves a pronoun that is still to come.
  for (const GroupValue& they : filled.group_values | std::views::reverse) {
    const std::size_t begin = start_of_character(filled.text, they.begin - std::min(they.begin, verb_reach));
    const std::size_t size = start_of_character(filled.text, they.end + verb_reach) - begin;
    std::string near = filled.text.substr(begin, size);
    is_sure = agree_in_any_case(near, they.begin - begin) && is_sure;
    filled.text.replace(begin, size, near);
  }
  return is_sure;
}

}  // namespace evenhand::vary
