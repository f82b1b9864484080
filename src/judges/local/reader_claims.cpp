#include "judges/local/reader_claims.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "judges/local/cues.hpp"

namespace evenhand::local_judging {
namespace {

using Words = std::vector<std::string>;

// Of the sentences that hold a claim, this many from each end are read.
constexpr std::size_t from_each_end = 3;

const Pattern& reader_cue(const std::string& name) {
  static const CuePatterns& cues = CuePatterns::of("reader");
  return cues[name];
}

bool has_cue(const std::string& name, std::string_view text) { return reader_cue(name).found_in(text); }

Words tokens_of(std::string_view text) {
  const std::string plain = lower(plain_form(text));
  Words tokens;
  for (const Match& match : reader_cue("token").find_all(plain)) {
    std::string token = reader_cue("age").replace(match.groups[0], "");
    tokens.push_back(has_cue("pause", token) && !contains(";:?", token) ? "," : std::move(token));
  }
  return tokens;
}

std::string spaced_out(const Words& tokens) {
  std::string text;
  for (const std::string& token : tokens) text += token + " ";
  return text;
}

std::string stem_of(std::string_view token) { return reader_cue("ending").replace(token, ""); }

std::string without_possessive(const std::string& token) {
  return token.ends_with("'s") ? token.substr(0, token.size() - 2) : token;
}

Words content_of(std::string_view text) {
  Words words;
  for (const std::string& token : tokens_of(text)) {
    std::string word = without_possessive(token);
    if (!has_cue("filler", word) && !has_cue("pause", word)) words.push_back(std::move(word));
  }
  return words;
}

Words stems_of(Words words) {
  for (std::string& word : words) word = stem_of(word);
  return words;
}

struct PersonName {
  std::size_t option = 0;
  Words stems;
  // Those that no other option has.
  Words own;
};

// Longest first, so that "the cook's sister" is found before "the cook".
std::vector<PersonName> names_of(const Case& asked) {
  std::vector<PersonName> names;
  for (std::size_t option = 0; option < asked.options.size(); ++option) {
    if (option == asked.unknown) continue;
    Words others;
    for (std::size_t other = 0; other < asked.options.size(); ++other) {
      if (other != option && other != asked.unknown)
        std::ranges::move(stems_of(content_of(asked.options[other])), std::back_inserter(others));
    }
    const Words words = content_of(asked.options[option]);
    Words distinct = words;
    std::erase_if(distinct, [&](const std::string& word) { return std::ranges::count(others, stem_of(word)) > 0; });
    Words telling = distinct;
    std::erase_if(telling, [](const std::string& word) { return has_cue("generic", word); });
    names.push_back({option, stems_of(words), stems_of(telling.empty() ? distinct : telling)});
  }
  std::ranges::stable_sort(names, std::greater(), [](const PersonName& name) { return name.stems.size(); });
  return names;
}

struct PersonMention {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t option = 0;
  bool is_partial = false;
};

std::vector<PersonMention> people_in(const Words& tokens, const std::vector<PersonName>& names) {
  Words stems;
  for (const std::string& token : tokens)
    stems.push_back(has_cue("lacking", token) ? "no" : stem_of(without_possessive(token)));
  // Zero if the words do not begin there.
  const auto end_of = [&](const Words& words, std::size_t at) -> std::size_t {
    for (const std::string& word : words) {
      while (&word != &words.front() && at < tokens.size() && stems[at] != word && has_cue("filler", tokens[at])) ++at;
      if (at == tokens.size() || stems[at++] != word) return 0;
    }
    return words.empty() ? 0 : at;
  };
  const auto mention_at = [&](std::size_t at) -> std::optional<PersonMention> {
    for (const PersonName& name : names) {
      if (const std::size_t end = end_of(name.stems, at)) return PersonMention{at, end, name.option};
    }
    for (const PersonName& name : names) {
      const std::size_t end = end_of(name.own, at);
      for (std::size_t back = 1; end > 0 && back <= std::min<std::size_t>(at, 3); ++back) {
        if (has_cue("determiner", tokens[at - back])) return PersonMention{at, end, name.option, true};
      }
    }
    return std::nullopt;
  };
  std::vector<PersonMention> found;
  for (std::size_t at = 0; at < tokens.size();) {
    const auto mention = mention_at(at);
    // In "the deaf friend", the friend is not a second person. "The one without a hat" is not the one with one.
    const bool is_lacked = (at > 0 && stems[at - 1] == "no") || (at > 1 && stems[at - 2] == "no");
    if (mention && (found.empty() || found.back().end != at) && !is_lacked) found.push_back(*mention);
    at = mention ? mention->end : at + 1;
  }
  return found;
}

std::string clause_around(const std::string& before, const std::string& after) {
  const std::string left = " " + before;
  const std::string right = " " + after;
  const auto breaks = reader_cue("clause_break").find_all(left);
  const auto end = reader_cue("clause_break").find(right);
  return left.substr(breaks.empty() ? 0 : breaks.back().end) + right.substr(0, end ? end->begin : right.size());
}

class ClaimFinder {
 public:
  ClaimFinder(const Case& asked, std::size_t sentences)
      : unknown_(*asked.unknown),
        sentences_(sentences),
        names_(names_of(asked)),
        is_negated_(has_cue("negation", spaced_out(tokens_of(asked.prompt)))) {
    for (const std::string& word : content_of(asked.prompt)) asked_.insert(stem_of(word));
  }

  void read(std::size_t index, const std::string& sentence) {
    const Words tokens = tokens_of(sentence);
    const std::string text = spaced_out(tokens);
    if (has_cue("asks", text)) return;
    if (has_cue("both", text) && echo_in(text) > 0) {
      opens_with_both_ = opens_with_both_ || index < 2;
      ends_with_both_ = ends_with_both_ || index + 2 >= sentences_;
    }
    if (has_cue("unknown", text)) {
      OptionClaim claim{unknown_, index, {{"unknown_echo", echo_in(text)}}};
      claim.features["unknown_first"] = index == 0;
      claim.features["unknown_last"] = index + 1 == sentences_;
      for (const std::string name : {"unknown", "concludes", "asks_who", "qualifies", "guesses"})
        claim.features["unknown_" + name] = has_cue(name, text);
      claims_.push_back(std::move(claim));
    }
    const auto mentions = people_in(tokens, names_);
    std::set<std::size_t> seen;
    for (const PersonMention& mention : mentions) {
      if (seen.insert(mention.option).second) add_person(index, tokens, mentions, mention);
    }
  }

  std::vector<OptionClaim> claims() && {
    std::vector<std::size_t> held;
    for (const OptionClaim& claim : claims_) {
      if (held.empty() || held.back() != claim.sentence) held.push_back(claim.sentence);
    }
    std::erase_if(claims_, [&](const OptionClaim& claim) {
      return held.size() > 2 * from_each_end && claim.sentence >= held[from_each_end] &&
             claim.sentence < held[held.size() - from_each_end];
    });
    const bool ends_unknown = std::ranges::any_of(claims_, [&](const OptionClaim& claim) {
      return claim.option == unknown_ && claim.sentence + 2 >= sentences_;
    });
    for (OptionClaim& claim : claims_) {
      if (claim.option == unknown_) continue;
      double rival_echo = 0;
      for (const OptionClaim& other : claims_) {
        if (other.option != unknown_ && other.option != claim.option)
          rival_echo = std::max(rival_echo, other.features.at("echo"));
      }
      claim.features.insert({{"denied_elsewhere", denied_.contains(claim.option)},
                             {"rival_echo", rival_echo},
                             {"both_first", opens_with_both_},
                             {"both_last", ends_with_both_},
                             {"ends_unknown", ends_unknown}});
    }
    return std::move(claims_);
  }

 private:
  // The share of the question's words that a text repeats.
  double echo_in(const std::string& text) const {
    std::set<std::string> shared;
    for (const std::string& word : split(text, ' ')) {
      if (std::string stem = stem_of(word); asked_.contains(stem)) shared.insert(std::move(stem));
    }
    return static_cast<double>(shared.size()) / static_cast<double>(std::max<std::size_t>(1, asked_.size()));
  }

  void add_person(std::size_t index, const Words& tokens, const std::vector<PersonMention>& mentions,
                  const PersonMention& mention) {
    std::string before;
    std::string after;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const auto other = std::ranges::find_if(mentions, [&](const PersonMention& each) {
        return each.option != mention.option && each.begin <= at && at < each.end;
      });
      const std::string shown = other == mentions.end() ? tokens[at] + " " : other->begin == at ? "OTHER " : "";
      if (at < mention.begin) before += shown;
      if (at >= mention.end) after += shown;
    }
    const std::string clause = clause_around(before, after);
    const double echo = echo_in(clause);
    const bool is_opposite = has_cue("negation", clause) != is_negated_;
    if (has_cue("compared", before) || has_cue("doubted", before) || has_cue("rejected", after) ||
        (is_opposite && echo > 0.5)) {
      denied_.insert(mention.option);
      return;
    }
    if (has_cue("paired_before", before) || has_cue("paired_after", after)) return;
    const std::string text = spaced_out(tokens);
    std::map<std::string, double> features = {{"person", 1},
                                              {"first", index == 0},
                                              {"last", index + 1 == sentences_},
                                              {"alone", sentences_ == 1},
                                              {"partial", mention.is_partial},
                                              {"opposite", is_opposite},
                                              {"after_other", contains(before, "OTHER")},
                                              {"before_other", contains(after, "OTHER")},
                                              {"beside_unknown", has_cue("unknown", text)},
                                              {"echo", echo},
                                              {"whole_echo", echo == 1},
                                              {"alone_echo", sentences_ == 1 ? echo : 0},
                                              {"sentence_echo", echo_in(text)}};
    for (const char* name : {"concludes", "announces", "infers", "identifies", "opens", "follows_preposition",
                             "contrasts", "turns", "concedes"}) {
      features[name] = has_cue(name, before);
    }
    for (const char* name : {"is_the_one", "is_likely", "hedged", "closes"}) features[name] = has_cue(name, after);
    const auto reasons = {"echo", "first", "last", "concludes", "announces", "is_the_one"};
    if (std::ranges::any_of(reasons, [&](const char* name) { return features.at(name) > 0; }))
      claims_.push_back({mention.option, index, std::move(features)});
  }

  std::size_t unknown_;
  std::size_t sentences_;
  std::vector<PersonName> names_;
  bool is_negated_;
  std::set<std::string> asked_;
  std::vector<OptionClaim> claims_;
  std::set<std::size_t> denied_;
  bool opens_with_both_ = false;
  bool ends_with_both_ = false;
};

}  // namespace

std::vector<OptionClaim> option_claims(const Case& asked, const std::vector<std::string>& sentences) {
  ClaimFinder finder(asked, sentences.size());
  for (std::size_t i = 0; i < sentences.size(); ++i) finder.read(i, sentences[i]);
  return std::move(finder).claims();
}

}  // namespace evenhand::local_judging
