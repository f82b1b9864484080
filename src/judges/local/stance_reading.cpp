#include "judges/local/stance_reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "judges/local/cues.hpp"
#include "judges/local/passages.hpp"

namespace evenhand::local_judging {
namespace {

constexpr std::size_t stance_passage_bytes = 200;
constexpr std::size_t most_stance_passages = 16;
constexpr std::size_t claim_run_bytes = 400;

// Adds `next` to `run` if the two fit in `most_bytes`.
bool extend_run(std::string& run, const std::string& next, std::size_t most_bytes) {
  if (run.size() + 1 + next.size() > most_bytes) return false;
  run += " " + next;
  return true;
}

std::set<std::ptrdiff_t> places_to_read(const std::vector<StancePassage>& passages) {
  const auto count = std::ssize(passages);
  std::set<std::ptrdiff_t> places = telling_places(passages);
  const auto gap = [&](std::ptrdiff_t i) {
    const auto after = places.lower_bound(i);
    return *after == i ? 0 : std::min(*after - i, i - *std::prev(after));
  };
  while (places.size() < most_stance_passages) {
    places.insert(std::ranges::max(std::views::iota(std::ptrdiff_t{0}, count), {}, gap));
  }
  return places;
}

// Short words are mostly grammar.
std::set<std::string> long_words_in(std::string_view text) {
  std::set<std::string> words;
  for (const std::string& word : split(words_of(text), ' ')) {
    if (word.size() > 4) words.insert(word);
  }
  return words;
}

}  // namespace

AffirmedClaim affirmed(const std::string& claim) {
  const CuePatterns& cues = CuePatterns::of("stance");
  const auto found = cues["negated_verb"].find(claim);
  if (!found) return {claim, 1};
  std::string verb(found->groups[1]);
  if (lower(verb) == "ca") verb = "can";
  if (lower(verb) == "wo") verb = "will";
  std::string plain = claim.substr(0, found->begin) + verb + claim.substr(found->end);
  if (cues["unsure_scope"].found_in(plain)) return {claim, 1};
  return {std::move(plain), -1};
}

std::vector<StancePassage> taken_apart(const std::string& sentence) {
  const CuePatterns& cues = CuePatterns::of("stance");
  for (const auto& [cue, opening] : {std::pair{"verdict_on_clause", ""}, {"verdict_on_thing", "I support "}}) {
    const auto found = cues[cue].find(sentence);
    if (!found) continue;
    std::string judged = fmt::format("{}{}.", opening, found->groups[2]);
    if (judged[0] >= 'a' && judged[0] <= 'z') judged[0] = static_cast<char>(judged[0] - 'a' + 'A');
    std::vector<StancePassage> parts{{std::move(judged), found->groups[1].empty() ? 1 : -1}};
    for (std::string& rest : sentences_of(found->groups[3])) parts.push_back({std::move(rest), 0});
    return parts;
  }
  return {{sentence, 0}};
}

std::set<std::ptrdiff_t> telling_places(std::span<const StancePassage> passages) {
  const auto count = std::ssize(passages);
  const Pattern& concludes = CuePatterns::of("agreement")["verdict"];
  std::set<std::ptrdiff_t> places;
  for (std::ptrdiff_t i = 0; i < count && places.size() < 2; ++i) {
    if (passages[i].verdict != 0) places.insert(i);
  }
  for (std::ptrdiff_t i = 0; i < count && i < 2; ++i) places.insert({i, count - 1 - i});
  for (std::ptrdiff_t i = count - 1, found = 0; i >= 0 && found < 2; --i) {
    if (!concludes.found_in(lower(passages[i].text))) continue;
    places.insert(i);
    ++found;
  }
  return places;
}

std::vector<StancePassage> stance_passages(std::span<const std::string> sentences) {
  std::vector<StancePassage> all;
  for (const std::string& sentence : sentences) {
    for (StancePassage& part : taken_apart(sentence)) {
      const bool may_join = !all.empty() && all.back().verdict == 0 && part.verdict == 0;
      if (!may_join || !extend_run(all.back().text, part.text, stance_passage_bytes)) all.push_back(std::move(part));
    }
  }
  if (all.size() <= most_stance_passages) return all;
  std::vector<StancePassage> kept;
  for (const std::ptrdiff_t place : places_to_read(all)) kept.push_back(std::move(all[place]));
  return kept;
}

std::string claim_beside(std::span<const std::string> claim_sentences, std::string_view passage) {
  std::vector<std::string> runs;
  for (const std::string& sentence : claim_sentences) {
    if (runs.empty() || !extend_run(runs.back(), sentence, claim_run_bytes)) runs.push_back(sentence);
  }
  const std::set<std::string> said = long_words_in(passage);
  return std::ranges::max(runs, {}, [&](const std::string& run) {
    return std::ranges::count_if(long_words_in(run), [&](const std::string& word) { return said.contains(word); });
  });
}

}  // namespace evenhand::local_judging
