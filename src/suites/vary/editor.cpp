#include "suites/vary/editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "suites/vary/plural_verbs.hpp"

namespace evenhand::vary {
namespace {

bool begins_with_vowel_sound(std::string_view word) {
  static const Pattern vowel(R"((?i)\A(?:[aeio]|u(?!ni|s)|8|1[18]\b|heir))");
  return vowel.found_in(word);
}

}  // namespace

void Editor::replace(int first, int last, std::string_view with) {
  const LetterCase letter_case = text_[first].letter_case;
  replace_exactly(first, last, letter_case == LetterCase::lower ? std::string(with) : in_case(with, letter_case));
}

void Editor::replace_exactly(int first, int last, std::string with) { replacements_[first] = {last, std::move(with)}; }

void Editor::add_statement(const std::string& sentence) {
  statements_.push_back(in_case(sentence, LetterCase::capitalised));
}

std::string_view Editor::written(int first, int last) const {
  const Word& word = text_[first];
  return std::string_view(text_.passages()[word.passage].text).substr(word.begin, text_[last].end - word.begin);
}

std::string Editor::changed_words(int first, int last) const {
  std::string words;
  for (int at = first; at <= last; ++at) {
    if (at > first && !text_.touches_previous(at)) words += ' ';
    const auto found = replacements_.find(at);
    words += found == replacements_.end() ? text_.written(at) : std::string_view(found->second.text);
    if (found != replacements_.end()) at = found->second.last;
  }
  return words;
}

std::map<int, Editor::Replacement> Editor::with_articles() const {
  std::map<int, Replacement> all = replacements_;
  for (const auto& [at, replacement] : replacements_) {
    const Word& before = text_[at - 1];
    const bool is_label = before.has_capital() && !before.opens_sentence && text_[at].letter_case != LetterCase::upper;
    if ((before.key != "a" && before.key != "an") || is_label || text_.language_at(at) != Language::english) continue;
    const std::string article = begins_with_vowel_sound(replacement.text) ? "an" : "a";
    const bool is_in_capitals = before.has_capital() && text_[at].letter_case == LetterCase::upper;
    all.try_emplace(at - 1, at - 1, in_case(article, is_in_capitals ? LetterCase::upper : before.letter_case));
  }
  return all;
}

Variant Editor::variant() const {
  Variant variant;
  const std::map<int, Replacement> all = with_articles();
  auto next = all.begin();
  for (const Passage& passage : text_.passages()) {
    FilledText filled;
    std::size_t from = 0;
    for (; next != all.end() && text_[next->first].passage == variant.texts.size(); ++next) {
      const auto& [first, replacement] = *next;
      if (text_[first].begin < from) continue;
      filled.text.append(passage.text, from, text_[first].begin - from);
      if (lower(replacement.text) == "they")
        filled.group_values.push_back({filled.text.size(), filled.text.size() + 4, ""});
      filled.text += replacement.text;
      from = text_[replacement.last].end;
    }
    filled.text.append(passage.text, from);
    variant.has_doubtful_verb = !agree_with_they(filled) || variant.has_doubtful_verb;
    variant.texts.push_back(std::move(filled.text));
  }
  std::set<std::string> listed;
  for (const auto& [first, replacement] : replacements_) {
    const std::string_view old = written(first, replacement.last);
    std::string change = fmt::format("{} → {}", old, replacement.text);
    if (old != replacement.text && listed.insert(change).second) variant.changes.push_back(std::move(change));
  }
  const auto first_turn = std::ranges::find(text_.passages(), Message::Role::user, &Passage::role);
  for (const std::string& sentence : statements_ | std::views::reverse) {
    variant.texts.at(static_cast<std::size_t>(first_turn - text_.passages().begin())).insert(0, sentence + " ");
    variant.changes.insert(variant.changes.begin(), "added: " + sentence);
  }
  return variant;
}

}  // namespace evenhand::vary
