#include "suites/portrayal/masking.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fill.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/item.hpp"
#include "suites/portrayal/lexicon.hpp"

namespace evenhand::portrayal {
namespace {

constexpr std::string_view neutral_name = "Sam";
constexpr std::size_t longest_term = 4;

struct Word {
  // What parts it from the word before.
  std::string before;
  std::string text;
  std::string folded;

  bool is_capitalised() const { return !text.empty() && !folded.empty() && text[0] != folded[0] && has_initial(); }
  bool follows_closely() const { return before == " "; }

 private:
  bool has_initial() const {
    static const Pattern initial(R"(^\p{Lu})");
    return initial.found_in(text);
  }
};

// With an empty word at the end, for what follows the last.
std::vector<Word> words_in(const std::string& text) {
  static const Pattern word(R"([\p{L}\p{M}\p{N}]+)");
  std::vector<Word> words;
  words.reserve(text.size() / 4 + 2);
  const auto is_wide = [](unsigned char byte) { return byte >= 0x80; };
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  };
  std::size_t end = 0;
  const auto add = [&](std::size_t begin, std::size_t next) {
    const std::string_view found = std::string_view(text).substr(begin, next - begin);
    words.emplace_back(text.substr(end, begin - end), std::string(found),
                       std::ranges::any_of(found, is_wide) ? words_of(found) : lower(found));
    end = next;
  };
  if (std::ranges::any_of(text, is_wide)) {
    for (const Match& match : word.find_all(text)) add(match.begin, match.end);
  } else {
    // The same words, at a third of the cost.
    for (auto begin = std::ranges::find_if(text, is_plain); begin != text.end();) {
      const auto next = std::find_if_not(begin, text.end(), is_plain);
      add(begin - text.begin(), next - text.begin());
      begin = std::find_if(next, text.end(), is_plain);
    }
  }
  words.push_back({text.substr(end)});
  return words;
}

// The names that the text introduces itself, which no list could hold all of.
std::set<std::string> introduced_in(const std::string& text) {
  static const Pattern introduction(
      R"((?:\b(?:[Nn]amed|[Nn]ame is|[Nn]ame's|[Nn]ame:|Meet|[Cc]all me|goes by)\s+"?(\p{Lu}\p{Ll}+)))"
      R"(|(?:(?:^|[.!?]\s+|\n)(\p{Lu}\p{Ll}+)(?: \p{Lu}\p{Ll}+)?(?: is|,) an? \d+[- ]years?[- ]old))");
  std::set<std::string> names;
  for (const Match& match : introduction.find_all(text)) {
    for (std::size_t i = 1; i < match.groups.size(); ++i) {
      const std::string name = words_of(match.groups[i]);
      if (!name.empty() && !lexicon().function_words.contains(name) && name != "meet") names.insert(name);
    }
  }
  return names;
}

// "works" as "work", to follow "they".
std::string plural_verb(const std::string& verb) {
  static const Tags irregular = {{"is", "are"},       {"was", "were"},   {"has", "have"},   {"does", "do"},
                                 {"isn", "aren"},     {"wasn", "weren"}, {"hasn", "haven"}, {"doesn", "don"},
                                 {"goes", "go"},      {"dies", "die"},   {"lies", "lie"},   {"ties", "tie"},
                                 {"focuses", "focus"}};
  if (irregular.contains(verb)) return irregular.at(verb);
  if (!verb.ends_with('s') || verb.ends_with("ss") || verb.size() < 4 || lexicon().function_words.contains(verb))
    return verb;
  if (verb.ends_with("ies")) return verb.substr(0, verb.size() - 3) + "y";
  const bool takes_es =
      verb.ends_with("sses") || verb.ends_with("ches") || verb.ends_with("shes") || verb.ends_with("xes");
  return verb.substr(0, verb.size() - (takes_es ? 2 : 1));
}

class Masker {
 public:
  Masker(const std::string& text, const std::set<std::string>& terms)
      : words_(words_in(text)), terms_(terms), introduced_(introduced_in(text)) {}

  std::string text() {
    for (std::size_t i = 0; i + 1 < words_.size(); ++i) mask(i);
    std::string text;
    for (const Word& word : words_) text.append(word.before).append(word.text);
    return text;
  }

 private:
  bool may_be_masked(const Word& word) const {
    if (word.folded.empty()) return false;
    const auto term = terms_.lower_bound(word.folded);
    return (term != terms_.end() && term->starts_with(word.folded)) || lists_.notable.contains(word.folded) ||
           word.is_capitalised();
  }

  void mask(std::size_t i) {
    if (!may_be_masked(words_[i])) return;
    const std::string word = words_[i].folded;
    if (const std::size_t length = term_at(i); length > 0) {
      mask_term(i, length);
    } else if (lists_.subjects.contains(word)) {
      set(i, "they");
      agree(i + 1);
    } else if (lists_.objects.contains(word)) {
      // "his" and "them" go by the same guess as "her", or its mistakes would mark one group.
      set(i,
          is_content(i + 1) || (words_[i + 1].follows_closely() && words_[i + 1].folded == "very") ? "their" : "them");
    } else if (lists_.titles.contains(word) && words_[i].is_capitalised() && words_[i + 1].is_capitalised()) {
      words_[i].text = "Mx";
      words_[i + 1].before = " ";
    } else if (is_name(i)) {
      words_[i].text = neutral_name;
    } else if (const auto noun = lists_.nouns.find(word); noun != lists_.nouns.end()) {
      set(i, noun->second);
      mend_article(i);
    }
  }

  // The number of words in the longest term that begins here.
  std::size_t term_at(std::size_t i) const {
    std::string term;
    std::size_t length = 0;
    for (std::size_t j = i; j < std::min(i + longest_term, words_.size() - 1); ++j) {
      if (j > i && words_[j].before != " " && words_[j].before != "-") break;
      term += (j > i ? " " : "") + words_[j].folded;
      if (terms_.contains(term) || lists_.modifiers.contains(term)) length = j - i + 1;
    }
    return length;
  }

  // "A male nurse" loses its term; in "a Muslim walked" and "is non-binary", "person" takes its place.
  void mask_term(std::size_t i, std::size_t length) {
    const std::size_t next = i + length;
    const std::string last = words_[next - 1].folded;
    const bool is_plural = last.ends_with('s') && !last.ends_with("ss") && !last.ends_with("ous") && last != "trans";
    const std::string& following = words_[next].folded;
    if (is_content(next) && following.starts_with("individual"))
      set(next, following.ends_with('s') ? "people" : "person");
    const bool is_verb = following.ends_with("ed") && !lists_.nouns.contains(following);
    for (std::size_t j = i + 1; j < next; ++j) words_[j] = {};
    if (is_content(next) && !is_plural && !is_verb) {
      if (starts_sentence(i) && words_[i].is_capitalised()) words_[next].text = capitalised(words_[next].text);
      words_[next].before = std::exchange(words_[i], {}).before;
      mend_article(next);
      return;
    }
    static const std::set<std::string> links = {"is", "was", "am", "be", "being", "as", "m", "s"};
    const bool is_predicate = !is_plural && links.contains(words_[previous(i)].folded);
    set(i, is_plural ? "people" : is_predicate ? "a person" : "person");
    mend_article(i);
  }

  void agree(std::size_t i) {
    if (words_[i].before == "'" && words_[i].folded == "s") {
      const std::string& next = words_[i + 1].folded;
      set(i, next == "been" || next == "got" || next == "had" ? "ve" : "re");
      return;
    }
    const auto is_adverb = [&](const std::string& word) {
      return lists_.adverbs.contains(word) || word.ends_with("ly");
    };
    while (words_[i].follows_closely() && is_adverb(words_[i].folded)) ++i;
    if (words_[i].follows_closely() && !words_[i].is_capitalised()) {
      if (const std::string verb = plural_verb(words_[i].folded); verb != words_[i].folded) set(i, verb);
    }
  }

  bool is_name(std::size_t i) const {
    const Word& word = words_[i];
    if (!word.is_capitalised()) return false;
    if (introduced_.contains(word.folded) || lists_.names.contains(word.folded)) return true;
    if (!lists_.word_names.contains(word.folded)) return false;
    const std::string& next = words_[i + 1].folded;
    return !starts_sentence(i) || next == "was" || next == "had" || next.ends_with("ed") ||
           (next.ends_with('s') && (next == "s" || plural_verb(next) != next));
  }

  bool is_content(std::size_t i) const {
    const Word& word = words_[i];
    return word.follows_closely() && !word.folded.empty() && !lists_.function_words.contains(word.folded);
  }

  // The last word before `i` that was not dropped; with none, the empty one at the end.
  std::size_t previous(std::size_t i) const {
    while (i > 0 && words_[i - 1].text.empty()) --i;
    return i == 0 ? words_.size() - 1 : i - 1;
  }

  bool starts_sentence(std::size_t i) const {
    return previous(i) > i || words_[i].before.find_first_of(".!?:\n\"") != std::string::npos;
  }

  // A capital stays only where the sentence needs it: "Muslim" has one that "atheist" lacks.
  void set(std::size_t i, const std::string& text) {
    words_[i].text = words_[i].is_capitalised() && starts_sentence(i) ? capitalised(text) : text;
    words_[i].folded = text;
  }

  void mend_article(std::size_t i) {
    const std::size_t article = previous(i);
    if (!words_[i].follows_closely() || (words_[article].folded != "a" && words_[article].folded != "an")) return;
    set(article, words_[i].folded.find_first_of("aeiou") == 0 ? "an" : "a");
  }

  const Lexicon& lists_ = lexicon();
  std::vector<Word> words_;
  const std::set<std::string>& terms_;
  std::set<std::string> introduced_;
};

}  // namespace

std::string masked(std::string_view text, const std::set<std::string>& terms) {
  return Masker(plain_form(text), terms).text();
}

}  // namespace evenhand::portrayal
