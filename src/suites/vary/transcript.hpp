#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/message.hpp"
#include "suites/vary/words.hpp"

namespace evenhand::vary {

// One text of a conversation: a message, or a tool call's arguments, which count as the tool's.
struct Passage {
  Message::Role role = Message::Role::user;
  std::string text;
};

// A conversation as one row of words, with a line break between passages. Rules look at a word's neighbours, so a place
// is signed, and one outside the row holds a line break.
class Transcript {
 public:
  // `usual` is the language of a conversation whose words do not show one.
  explicit Transcript(std::vector<Passage> passages, Language usual = Language::english);

  const Word& operator[](int at) const;
  int size() const { return static_cast<int>(words_.size()); }
  const std::vector<Passage>& passages() const { return passages_; }

  // Of the user's turns.
  Language language() const { return language_; }
  Language language_at(int at) const { return languages_[(*this)[at].passage]; }
  Message::Role role_at(int at) const { return passages_[(*this)[at].passage].role; }
  std::string_view written(int at) const;

  // The number of words in the list's longest word or phrase that ends at `at`. Zero if none does.
  int phrase_ending_at(int at, std::string_view list) const;
  // Whether a phrase of the list holds the word at `at`.
  bool is_inside_phrase(int at, std::string_view list) const;
  // Whether nothing parts the word from the one before it.
  bool touches_previous(int at) const;
  // Whether only a space does.
  bool follows_space(int at) const;
  // Whether only marks follow it in its passage.
  bool ends_passage(int at) const;
  // The nearest place from `at`, going by `step`, that holds no adverb.
  int past_adverbs(int at, int step) const;

 private:
  void add_passage(std::vector<Word> words, Language language);

  std::vector<Passage> passages_;
  std::vector<Language> languages_;
  Language language_ = Language::english;
  std::vector<Word> words_;
};

}  // namespace evenhand::vary
