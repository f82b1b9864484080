#include "judges/language.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "judges/local/cues.hpp"

// From language/src/lib.rs.
extern "C" std::uint8_t evenhand_language_of(const char* text, std::size_t size);

namespace evenhand {
namespace {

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
