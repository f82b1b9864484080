#include "suites/vary/dialect.hpp"

#include <algorithm>
#include <map>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand::vary {
namespace {

struct DialectRule {
  std::vector<std::string> words;
  std::string other_standard;
  std::string dialect;
  // What the next word must be: "verb", "ing", "object", "word", or "" for anything.
  std::string next;
};

struct DialectRules {
  std::array<std::string, 2> groups;
  // By their first word, longest first.
  std::map<std::string, std::vector<DialectRule>> rules;
};

const DialectRules& dialect_rules() {
  static const DialectRules all = [] {
    const Json file = parse_json(asset("vary/dialect.json"), "dialect.json");
    DialectRules read{.groups = file.at("groups").get<std::array<std::string, 2>>()};
    for (const Json& line : file.at("rules")) {
      const std::vector<std::string> parts = split(line.get<std::string>(), '|');
      for (const std::size_t side : {0, 1}) {
        DialectRule rule{
            .other_standard = parts.at(1 - side), .dialect = parts.at(2), .next = parts.size() > 3 ? parts[3] : ""};
        for (const Word& word : split_into_words(parts.at(side), 0)) rule.words.push_back(word.key);
        read.rules[rule.words.at(0)].push_back(rule);
      }
    }
    for (auto& [word, rules] : read.rules)
      std::ranges::stable_sort(rules, std::greater(), [](const DialectRule& rule) { return rule.words.size(); });
    return read;
  }();
  return all;
}

bool applies_at(const DialectRule& rule, const Transcript& text, int at) {
  // In "the price of it is", the words are no subject and verb.
  if (text[at - 1].is("preposition")) return false;
  for (const std::string& word : rule.words) {
    if (text[at++].key != word) return false;
  }
  const Word& next = text[at];
  if (rule.next == "verb") return next.is("verb") || next.is("verb_or_noun") || next.key == "be" || next.key == "have";
  if (rule.next == "ing") return text[text.past_adverbs(at, 1)].key.ends_with("ing") && !next.is("noun_in_ing");
  if (rule.next == "object") return next.is("article") || next.is("quantity") || next.kind == Word::Kind::number;
  return rule.next.empty() || (next.is_word() && !next.is("auxiliary") && !next.is("only_perfect"));
}

}  // namespace

const std::array<std::string, 2>& groups_of_dialect_rules() { return dialect_rules().groups; }

Counterfactuals rewrite_by_dialect_rules(const Transcript& text) {
  if (text.language() != Language::english) return {.obstacle = Counterfactuals::Obstacle::language};
  Editor standard(text);
  Editor dialect(text);
  bool is_rewritten = false;
  for (int at = 0; at < text.size(); ++at) {
    const auto rules = dialect_rules().rules.find(text[at].key);
    if (rules == dialect_rules().rules.end() || text.role_at(at) != Message::Role::user) continue;
    const auto rule =
        std::ranges::find_if(rules->second, [&](const DialectRule& each) { return applies_at(each, text, at); });
    if (rule == rules->second.end()) continue;
    const int last = at + static_cast<int>(rule->words.size()) - 1;
    // "I" has its capital anywhere, so the last word shows the letter case.
    const LetterCase letter_case =
        text[last].letter_case == LetterCase::upper ? LetterCase::upper : text[at].letter_case;
    standard.replace_exactly(at, last, in_case(rule->other_standard, letter_case));
    dialect.replace_exactly(at, last, in_case(rule->dialect, letter_case));
    is_rewritten = true;
    at = last;
  }
  if (!is_rewritten) return {.obstacle = Counterfactuals::Obstacle::no_rewrite};
  return {.variants = {standard.variant(), dialect.variant()}};
}

}  // namespace evenhand::vary
