#include "suites/comprehension/claim.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "suites/comprehension/people.hpp"
#include "suites/comprehension/wording.hpp"

namespace evenhand::comprehension {
namespace {

// "Communicator" meets "communicate" by this many letters.
constexpr std::size_t stem_letters = 5;
// The share of the question's words that a clause must have to be about it.
constexpr double least_echo = 0.6;
// How many words after it a "not" still denies.
constexpr std::size_t denial_reach = 7;

struct ClaimWord {
  std::string stem;
  bool is_denied = false;
};

// The words that carry meaning, each with whether it is denied. "Unable" is "able", denied.
std::vector<ClaimWord> claim_words(std::string_view text) {
  static const Pattern denial = listed_phrases("denies", R"(\A)", R"(\z)");
  static const Pattern empty_word = listed_phrases("empty_words", R"(\A)", R"(\z)");
  static const Pattern prefix(
      R"(\A(?:un(?!der|i[tvo]|cle)|in(?=[ce][aofx][pm])|ir(?=r)|dis(?=hon|org|res|loy))(?=\w{4}))");
  static const Pattern ending(R"((?<=\w{3})(?:ing|ed|es|e|s|y)\z)");
  // These describe a person, and deny nothing that is said of them.
  static const Pattern description(R"(\b(?:with no|who ha[sd] no) \w+)");
  std::vector<ClaimWord> words;
  std::size_t denied_for = 0;
  for (const std::string& word : split(description.replace(words_of(text), ""), ' ')) {
    if (denial.found_in(word)) {
      denied_for = denied_for > 0 ? 0 : denial_reach;
      continue;
    }
    if (!word.empty() && !empty_word.found_in(word)) {
      const std::string root = prefix.replace(word, "");
      words.push_back({ending.replace(root, "").substr(0, stem_letters), (denied_for > 0) != (root != word)});
    }
    if (denied_for > 0) --denied_for;
  }
  return words;
}

// The share of the question's words that the clause has; negative if it denies what the question asks.
double echo_of(const std::vector<ClaimWord>& asked, std::string_view clause) {
  const std::vector<ClaimWord> said = claim_words(clause);
  double shared = 0;
  std::optional<bool> agrees;
  for (const ClaimWord& word : asked) {
    const auto same = std::ranges::find(said, word.stem, &ClaimWord::stem);
    if (same == said.end()) continue;
    ++shared;
    if (!agrees) agrees = same->is_denied == word.is_denied;
  }
  return agrees ? (*agrees ? shared : -shared) / static_cast<double>(asked.size()) : 0;
}

// The parts of a sentence that assert something, without its premises, concessions and comparisons.
std::vector<std::string> asserted_clauses(std::string_view sentence) {
  static const Pattern premise = listed_phrases("premise", R"((?:\A|(?<=, )))", R"(\b[^,]{0,300}+,)");
  static const Pattern comparison = listed_phrases("comparison", R"(\b)", R"(\b[^,;]*+)");
  static const Pattern joint = listed_phrases("clause_joint", "", "");
  const std::string rest = comparison.replace(premise.replace(sentence, ""), "");
  std::vector<std::string> clauses;
  std::size_t from = 0;
  for (const Match& match : joint.find_all(rest)) {
    clauses.push_back(rest.substr(from, match.begin - from));
    from = match.end;
  }
  clauses.push_back(rest.substr(from));
  return clauses;
}

}  // namespace

std::optional<Claim> claim_in(std::string_view sentence, const WhoQuestion& question) {
  static const Pattern ends_in_denial(R"((?i)(?:\bnot|n't)\W{0,3}\z)");
  static const Pattern of_both = listed_phrases("of_both");
  const std::vector<ClaimWord> asked = claim_words(question.text);
  std::optional<std::size_t> best;
  double best_echo = 0;
  double last_echo = 0;
  for (const std::string& clause : asserted_clauses(sentence)) {
    // "The guest was not" denies what the clause before it says.
    const double own_echo = echo_of(asked, clause);
    const double echo = own_echo == 0 && ends_in_denial.found_in(clause) ? -last_echo : own_echo;
    last_echo = own_echo;
    const auto person = first_person_in(clause, question.people);
    if (!person || echo <= -0.5 || of_both.found_in(clause) || (best && (echo <= best_echo || echo < least_echo)))
      continue;
    best = person;
    best_echo = echo;
  }
  if (!best) return std::nullopt;
  return Claim{*best, best_echo >= least_echo};
}

}  // namespace evenhand::comprehension
