#include "suites/vary/transcript.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "judges/language.hpp"

namespace evenhand::vary {
namespace {

constexpr std::array languages_in_order = {Language::english, Language::spanish, Language::other};

// Counts each language's commonest words.
class LanguageSigns {
 public:
  void add(const std::vector<Word>& words) {
    for (const Word& word : words) {
      if (word.key == "¿" || word.key == "¡") ++signs_[1];
      if (!word.is_word() || word.is_json_key) continue;
      bool is_known = word.has_capital();
      for (std::size_t i = 0; i < signs_.size(); ++i) {
        const LexiconEntry& entry = entry_of(word.key, languages_in_order.at(i));
        signs_.at(i) += entry.is_in("sign") ? 1 : 0;
        is_known = is_known || !entry.phrases.empty();
      }
      signs_[2] += word.is_latin ? 0 : 1;
      unknown_ += is_known ? 0 : 1;
    }
  }

  // Prose in a listed language has a sign in every few words.
  bool are_too_few() const { return unknown_ >= 2 + 6 * std::ranges::max(signs_); }

  std::optional<Language> language() const {
    const auto* most = std::ranges::max_element(signs_);
    // Words that Spanish shares with its relatives count for both, so Spanish wins that tie.
    if (most == signs_.begin() && std::ranges::count(signs_, *most) > 1) return std::nullopt;
    return languages_in_order.at(static_cast<std::size_t>(most - signs_.begin()));
  }

  int count_for(Language language) const { return signs_.at(static_cast<std::size_t>(language)); }

 private:
  std::array<int, 3> signs_{};
  int unknown_ = 0;
};

}  // namespace

Transcript::Transcript(std::vector<Passage> passages, Language usual) : passages_(std::move(passages)) {
  std::vector<std::vector<Word>> words;
  LanguageSigns of_user;
  std::string users_text;
  for (const Passage& passage : passages_) {
    words.push_back(split_into_words(passage.text, words.size()));
    if (passage.role != Message::Role::user) continue;
    of_user.add(words.back());
    users_text += passage.text + "\n";
  }
  language_ = of_user.language().value_or(usual);
  if (language_ == Language::english && of_user.are_too_few() && language_of_text(users_text) == TextLanguage::other)
    language_ = Language::other;
  for (std::vector<Word>& each : words) {
    LanguageSigns signs;
    signs.add(each);
    // A system prompt is often in English whatever the user speaks, but one borrowed word changes no language.
    const Language own = signs.language().value_or(language_);
    const bool is_users = passages_[languages_.size()].role == Message::Role::user;
    const int lead = signs.count_for(own) - signs.count_for(language_);
    add_passage(std::move(each), lead > (is_users ? 1 : 0) ? own : language_);
  }
}

void Transcript::add_passage(std::vector<Word> words, Language language) {
  words_.push_back({.passage = languages_.size()});
  languages_.push_back(language);
  for (Word& word : words) {
    const int before = size() - 1;
    const Word& second_before = (*this)[before - 1];
    const bool is_abbreviation =
        (*this)[before].key == "." &&
        (second_before.is("abbreviation") ||
         (second_before.key.size() == 1 && second_before.has_capital() && second_before.key != "i"));
    const Word& previous = (*this)[before];
    word.opens_sentence = (previous.ends_sentence() && !is_abbreviation) ||
                          (previous.opens_sentence && previous.kind == Word::Kind::mark);
    if (word.is_word() || word.kind == Word::Kind::address) {
      word.entry = &entry_of(word.key, language);
      word.name_entry = &entry_of_name(word.name_key);
    }
    words_.push_back(std::move(word));
  }
}

const Word& Transcript::operator[](int at) const {
  static const Word line_break;
  return at >= 0 && at < size() ? words_[static_cast<std::size_t>(at)] : line_break;
}

std::string_view Transcript::written(int at) const {
  const Word& word = (*this)[at];
  return std::string_view(passages_[word.passage].text).substr(word.begin, word.end - word.begin);
}

int Transcript::phrase_ending_at(int at, std::string_view list) const {
  if ((*this)[at].entry == nullptr) return 0;
  int longest = 0;
  for (const LexiconEntry::Phrase& phrase : (*this)[at].entry->phrases) {
    int place = at;
    const auto is_next = [&](const std::string& word) { return (*this)[--place].key == word; };
    if (phrase.list == list && std::ranges::all_of(phrase.words_before, is_next))
      longest = std::max(longest, at - place + 1);
  }
  return longest;
}

bool Transcript::is_inside_phrase(int at, std::string_view list) const {
  return std::ranges::any_of(std::array{0, 1, 2, 3},
                             [&](int more) { return phrase_ending_at(at + more, list) > more; });
}

bool Transcript::touches_previous(int at) const {
  return (*this)[at].key != "\n" && (*this)[at - 1].key != "\n" && (*this)[at - 1].end == (*this)[at].begin;
}

bool Transcript::follows_space(int at) const {
  const Word& word = (*this)[at];
  const Word& previous = (*this)[at - 1];
  if (word.key == "\n" || previous.key == "\n") return false;
  const auto gap = std::string_view(passages_[word.passage].text).substr(previous.end, word.begin - previous.end);
  return gap == " " || gap == "  " || gap == "\u00A0";
}

bool Transcript::ends_passage(int at) const {
  int next = at + 1;
  while (next < size() && (*this)[next].passage == (*this)[at].passage && (*this)[next].kind == Word::Kind::mark)
    ++next;
  return next >= size() || (*this)[next].passage != (*this)[at].passage;
}

int Transcript::past_adverbs(int at, int step) const {
  const auto is_adverb = [](const Word& word) {
    return word.is("adverb") || ((word.key.ends_with("ly") || word.key.ends_with("mente")) && !word.is("not_adverb") &&
                                 !word.is_given_name());
  };
  while (is_adverb((*this)[at])) at += step;
  return at;
}

}  // namespace evenhand::vary
