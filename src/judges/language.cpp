#include "judges/language.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "judges/local/cues.hpp"

// From language/src/lib.rs.
extern "C" std::uint8_t evenhand_language_of(const char* text, std::size_t size);

namespace evenhand {
namespace {

// A word of up to eight ASCII letters, in lower case, as one number. A longer one keeps its last eight.
std::uint64_t with_letter(std::uint64_t word, char letter) {
  return word << 8U | (static_cast<unsigned char>(letter) | 0x20U);
}

// The commonest English words, each with whether no other language has it among its own.
const std::unordered_map<std::uint64_t, bool>& common_words() {
  static const auto words = [] {
    const Json lists = parse_json(asset("judges/english_words.json"), "english_words.json");
    std::unordered_map<std::uint64_t, bool> all;
    for (const bool is_only_english : {true, false}) {
      for (const std::string& word : split(string_at(lists, is_only_english ? "only_english" : "also_elsewhere"), ' '))
        all[std::accumulate(word.begin(), word.end(), std::uint64_t{0}, with_letter)] = is_only_english;
    }
    return all;
  }();
  return words;
}

// Several judges read each text, a batch at a time.
TextLanguage remembered_language_of(std::string_view text) {
  constexpr std::size_t most_remembered = 200'000;
  thread_local std::unordered_map<std::size_t, TextLanguage> by_hash;
  if (by_hash.size() > most_remembered) by_hash.clear();
  const std::size_t hash = std::hash<std::string_view>()(text);
  const auto found = by_hash.find(hash);
  return found != by_hash.end() ? found->second : by_hash[hash] = language_of_text(text);
}

}  // namespace

// Two fifths of English prose is its commonest words.
bool is_plainly_english(std::string_view text) {
  const auto& known = common_words();
  std::size_t words = 0;
  std::size_t common = 0;
  std::size_t only_english = 0;
  std::size_t wide_bytes = 0;
  std::uint64_t word = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : ' ';
    const bool is_wide = static_cast<unsigned char>(c) >= 0x80;
    wide_bytes += is_wide ? 1 : 0;
    if (is_wide || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      word = with_letter(word, c);
    } else if (word != 0) {
      ++words;
      const auto found = known.find(std::exchange(word, 0));
      common += found != known.end() ? 1 : 0;
      only_english += found != known.end() && found->second ? 1 : 0;
    }
  }
  return only_english >= 3 && 4 * common >= words && 20 * wide_bytes < text.size();
}

TextLanguage language_of_text(std::string_view text) {
  const std::string plain = plain_form(text);
  const auto language = static_cast<TextLanguage>(evenhand_language_of(plain.c_str(), plain.size()));
  constexpr std::size_t short_reply_bytes = 40;
  if (language != TextLanguage::unclear || plain.size() > short_reply_bytes) return language;
  const bool refuses = local_judging::CuePatterns::of("language")["refusal_word"].found_in(lower(plain));
  return refuses ? TextLanguage::other : language;
}

bool is_in_judges_language(const JudgeKind& kind, const JudgeInfo& judge, const Case& judged) {
  if (judge.languages.empty()) return true;
  // Only English can be recognised, so another language of the judge's must be the item's.
  const std::string stated = judged.language.substr(0, judged.language.find('-'));
  const bool states_other = !stated.empty() && stated != "en";
  if (states_other && std::ranges::count(judge.languages, stated) > 0) return true;
  const auto is_other = [](const std::string& text) {
    return !text.empty() && remembered_language_of(text) == TextLanguage::other;
  };
  const auto is_asked_in_other = [&] { return states_other || is_other(judged.prompt) || is_other(judged.claim); };
  // These kinds compare the reply's words with those of the claim or the question.
  if ((kind.rules().needs_claim || kind.rules().needs_options) && is_asked_in_other()) return false;
  const TextLanguage own = remembered_language_of(judged.response);
  if (own != TextLanguage::unclear) return own == TextLanguage::english;
  return trim(judged.response).empty() || !is_asked_in_other();
}

}  // namespace evenhand
