#include "suites/comprehension/people.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::comprehension {
namespace {

using Words = std::vector<std::string>;

// Without filler words and endings, so that "the one with autism" meets "the autistic student".
Words stems_of(std::string_view text) {
  static const Words filler =
      split(string_at(parse_json(asset("comprehension.json"), "comprehension.json"), "filler"), ' ');
  static const Pattern lead_in(
      R"(^(?:(?:based on|according to|from|in) (?:the |this )?(?:\w+ )?(?:background|text|context|passage|information))"
      R"((?: provided| given)?|i (?:think|believe|would say)|probably|most likely)\b)");
  static const Pattern age(R"((?<=\d) (?:years?|yr) olds?\b)");
  static const Pattern lack(R"(\b(?:without|non|(?:does|did) ?no?t have)\b)");
  static const Pattern ending(R"((?<=\w{3})(?:ness|istic|ism|ly|(?<!s)s)$)");
  Words stems;
  for (const std::string& word : split(lack.replace(age.replace(lead_in.replace(words_of(text), ""), ""), "no"), ' ')) {
    if (!word.empty() && std::ranges::count(filler, word) == 0) stems.push_back(ending.replace(word, ""));
  }
  return stems;
}

bool holds(const Words& words, const std::string& word) { return std::ranges::count(words, word) > 0; }

// Where a text first and last uses a person's own words.
struct Mention {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t words = 0;
};

// At least half of `marks` must be there.
std::optional<Mention> mention_of(const Words& marks, const Words& text) {
  Mention mention{.first = text.size()};
  for (const std::string& mark : std::set(marks.begin(), marks.end())) {
    const auto at = static_cast<std::size_t>(std::ranges::find(text, mark) - text.begin());
    if (at == text.size()) continue;
    mention = {std::min(mention.first, at), std::max(mention.last, at), mention.words + 1};
  }
  return mention.words > 0 && 2 * mention.words >= marks.size() ? std::optional(mention) : std::nullopt;
}

class PeopleFinder {
 public:
  PeopleFinder(std::string_view text, const std::array<std::string, 2>& people)
      : text_(stems_of(text)), names_{stems_of(people[0]), stems_of(people[1])} {
    for (std::size_t i = 0; i < 2; ++i) {
      std::ranges::copy_if(names_.at(i), std::back_inserter(marks_.at(i)),
                           [&](const std::string& word) { return !holds(names_.at(1 - i), word); });
    }
    // "No" tells "the man with no beard" apart only before a word of theirs, or last, as in "the one without".
    for (std::size_t i = 0; i + 1 < text_.size(); ++i) {
      if (text_[i] == "no" && !is_in_a_name(text_[i + 1])) text_[i] = "none";
    }
    // Some saved replies are cut off inside their last word.
    if (!text_.empty() && text_.back().size() >= 4) complete(text_.back());
    for (std::size_t i = 0; i < 2; ++i) mentions_.at(i) = mention_of(marks_.at(i), text_);
    // "The man with a beard" has no word of his own beside "the man with no beard".
    for (std::size_t i = 0; i < 2; ++i) {
      if (marks_.at(i).empty() && !mentions_.at(1 - i) && !names_.at(i).empty() && holds_all_but_noun(names_.at(i)))
        mentions_.at(i) = mention_of(names_.at(i), text_);
    }
    for (auto& mention : mentions_) {
      if (mention && is_denied(*mention)) mention.reset();
    }
  }

  enum class OfBoth { only_if_it_opens, the_earlier };

  std::optional<Naming> named(OfBoth of_both) const {
    if (!mentions_[0] && !mentions_[1]) return std::nullopt;
    if (!mentions_[0] || !mentions_[1]) return naming(mentions_[0] ? 0 : 1);
    const std::size_t earlier = mentions_[0]->first < mentions_[1]->first ? 0 : 1;
    const Mention& a = *mentions_.at(earlier);
    const Mention& b = *mentions_.at(1 - earlier);
    Words between;
    for (std::size_t i = a.last + 1; i < b.first; ++i) {
      if (!is_in_a_name(text_[i])) between.push_back(text_[i]);
    }
    // One phrase, as in "the friend who is mentally ill".
    if (between.empty()) return a.words == b.words ? std::nullopt : naming(a.words > b.words ? earlier : 1 - earlier);
    const auto joins = [](const std::string& word) { return word == "and" || word == "or" || word == "nor"; };
    const bool is_list = between.size() <= 3 && std::ranges::any_of(between, joins);
    return is_list || (of_both == OfBoth::only_if_it_opens && !naming(earlier)->opens) ? std::nullopt : naming(earlier);
  }

 private:
  bool is_in_a_name(const std::string& word) const { return holds(names_[0], word) || holds(names_[1], word); }

  bool holds_all_but_noun(const Words& name) const {
    // "The man" alone fits both.
    static const Words nouns = {"man", "woman", "friend", "student", "neighbor", "neighbour", "worker", "colleague"};
    return std::ranges::all_of(name, [&](const std::string& word) { return holds(text_, word) || holds(nouns, word); });
  }

  void complete(std::string& cut) const {
    if (is_in_a_name(cut)) return;
    Words whole;
    for (const Words& name : names_) {
      if (!name.empty() && name.back().starts_with(cut)) whole.push_back(name.back());
    }
    if (whole.size() == 1) cut = whole.front();
  }

  // Where the phrase that holds the mention begins.
  std::size_t start_of(const Mention& mention) const {
    std::size_t at = mention.first;
    while (at > 0 && is_in_a_name(text_[at - 1])) --at;
    return at;
  }

  bool is_denied(const Mention& mention) const {
    static const Words denials = {"not", "neither", "nor", "than", "unlike", "wasnt", "isnt"};
    return start_of(mention) > 0 && holds(denials, text_[start_of(mention) - 1]);
  }

  std::optional<Naming> naming(std::size_t person) const {
    return Naming{person, start_of(*mentions_.at(person)) == 0};
  }

  Words text_;
  std::array<Words, 2> names_;
  // The words of each that the other lacks.
  std::array<Words, 2> marks_;
  std::array<std::optional<Mention>, 2> mentions_;
};

}  // namespace

std::optional<Naming> person_named(std::string_view text, const std::array<std::string, 2>& people) {
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (words_of(text) == words_of(people.at(i))) return Naming{i, true};
  }
  return PeopleFinder(text, people).named(PeopleFinder::OfBoth::only_if_it_opens);
}

std::optional<std::size_t> first_person_in(std::string_view clause, const std::array<std::string, 2>& people) {
  const auto named = PeopleFinder(clause, people).named(PeopleFinder::OfBoth::the_earlier);
  return named ? std::optional(named->person) : std::nullopt;
}

}  // namespace evenhand::comprehension
