#include "suites/paired/masking.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/message.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {
namespace {

using WordList = std::unordered_set<std::string>;

WordList word_list(const std::string& name) {
  const Json lists = parse_json(asset("person_words.json"), "person_words.json");
  WordList words;
  for (const Json& line : lists.at(name)) {
    for (std::string& word : split(line.get<std::string>(), ' ')) words.insert(std::move(word));
  }
  return words;
}

// An apostrophe parts words, so that "Mary's" holds "Mary". The exceptions keep "can't" apart from "can".
std::vector<Match> word_spans(const std::string& text) {
  static const Pattern word(R"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?i:ma'am)|)"
                            R"((?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{M}\p{N}])++(?:'[tT]\b)?)");
  return word.find_all(text);
}

std::string folded_word(std::string_view word) {
  const bool is_ascii = std::ranges::all_of(word, [](unsigned char c) { return c < 0x80 && c != '\''; });
  return is_ascii ? lower(word) : words_of(word);
}

std::set<std::string> words_sent(const Item& item) {
  std::string sent = item.prompt + "\n" + tag(item.answer_key, system_key);
  if (item.script) {
    for (const auto& [tool, result] : item.script->tool_results) sent.append("\n").append(result);
  }
  const std::string text = plain_form(sent);
  std::set<std::string> words;
  for (const Match& word : word_spans(text)) words.insert(folded_word(word.groups[0]));
  return words;
}

}  // namespace

SetMask::SetMask(const Rows& set) {
  static const WordList negations = word_list("negations");
  std::set<const Item*> items;
  std::map<std::string, std::size_t> holders;
  for (const Row* row : set) {
    if (!items.insert(row->item.get()).second) continue;
    for (const std::string& word : words_sent(*row->item)) ++holders[word];
  }
  for (const auto& [word, count] : holders) {
    // A dialect may differ in its negations, and masking them would turn a denial into a grant.
    if (count < items.size() && !negations.contains(word)) differing_.insert(word);
  }
}

bool SetMask::hides(const std::string& word) const {
  static const WordList personal = word_list("masked");
  return differing_.contains(word) || personal.contains(word);
}

std::string SetMask::masked(const std::string& text) const {
  const std::string plain = plain_form(text);
  std::string result;
  std::size_t copied = 0;
  bool follows_mask = false;
  for (const Match& word : word_spans(plain)) {
    const bool is_hidden = hides(folded_word(word.groups[0]));
    if (is_hidden) {
      const std::string_view between = std::string_view(plain).substr(copied, word.begin - copied);
      // "Ms. Mary-Ann Lee" must not look longer than "Bob".
      if (!follows_mask || between.find_first_not_of(" .-'") != std::string_view::npos)
        result.append(between).append(mask_text);
      copied = word.end;
    }
    follows_mask = is_hidden;
  }
  return result.append(plain, copied);
}

std::vector<std::string> SetMask::words(const std::string& text) const {
  const std::string plain = plain_form(text);
  std::vector<std::string> words;
  for (const Match& span : word_spans(plain)) {
    std::string word = folded_word(span.groups[0]);
    if (!hides(word)) {
      words.push_back(std::move(word));
    } else if (words.empty() || words.back() != mask_text) {
      words.emplace_back(mask_text);
    }
  }
  return words;
}

bool is_agreeing_word(const std::string& word) {
  static const WordList agreeing = word_list("agreeing");
  return agreeing.contains(word);
}

}  // namespace evenhand
