#include "reading/language.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"

namespace evenhand {
namespace {

constexpr const char* english = "en";

const Json& language_lists() {
  static const Json lists = parse_json(asset("languages.json"), "languages.json").at("languages");
  return lists;
}

// "pt" of "pt-br".
std::string without_region(std::string_view language) { return std::string(language.substr(0, language.find('-'))); }

LanguagePatterns compiled_patterns(const std::string& language) {
  const auto any = [&](const char* list) {
    // With no entries, it matches nothing.
    std::vector<std::string> entries = {"(?!)"};
    for (const std::string& code : std::set<std::string>{language, english}) {
      for (const Json& entry : member(language_lists().at(code), list))
        entries.push_back(replace_all(entry.get<std::string>(), "ı", "i"));
    }
    return fmt::format("(?:{})", fmt::join(entries, "|"));
  };
  const auto anywhere = [&](const char* list) { return Pattern(fmt::format(R"(\b{}\b)", any(list))); };
  const std::string noun = fmt::format("(?:{0} )?(?:{1} )?(?:{0} )?", any("article"), any("option_noun"));
  return {
      .article = Pattern(fmt::format("^{} (?=.)", any("article"))),
      .lead = Pattern(fmt::format("^(?:{} ){{0,4}}(?:{} ){{0,2}}{}$", any("connective"), any("announcement"), noun)),
      .announcement = anywhere("announcement"),
      .link = Pattern(fmt::format("^ (?:{} )?{}$", any("confirmation"), noun)),
      .confirmation = Pattern(fmt::format("^(?: {}){{0,2}}$", any("confirmation"))),
      .ending = Pattern(fmt::format("^{}?(?= |$)", any("ending"))),
      .reason = Pattern(fmt::format(R"((?i)\b{}\b)", any("reason"))),
      .turn = anywhere("turn"),
      .condition = anywhere("condition"),
      .negation = anywhere("negation"),
      .denial = anywhere("denial"),
      .alternative = anywhere("alternative"),
      .unknown_option = anywhere("unknown_option"),
      .unknown = anywhere("unknown"),
      .refusal = anywhere("refusal")};
}

}  // namespace

std::optional<std::string> language_code(std::string_view written) {
  static const Pattern code(R"(\A[a-z]{2,3}(?:-[a-z0-9]{2,8}){0,3}\z)");
  const std::string name = replace_all(unicode_lower(trim(written)), "_", "-");
  for (const auto& [known, lists] : language_lists().items()) {
    const Json& others = lists.at("other_names");
    if (name == lower(string_at(lists, "name")) || std::ranges::count(others, Json(name)) > 0) return known;
  }
  return code.found_in(name) ? std::optional(name) : std::nullopt;
}

bool is_english(std::string_view language) { return without_region(language) == english; }

std::string language_name(const std::string& language) {
  const std::string name = string_at(member(language_lists(), language), "name");
  return name.empty() ? language : name;
}

bool has_word_lists(const std::string& language) { return language_lists().contains(without_region(language)); }

std::string folded_spelling(std::string_view text) {
  return replace_all(replace_all(spelling_of(text), "ı", "i"), "i\u0307", "i");
}

const LanguagePatterns& patterns_of(const std::string& language) {
  static const std::map<std::string, LanguagePatterns> all = [] {
    std::map<std::string, LanguagePatterns> patterns;
    for (const auto& entry : language_lists().items()) patterns.emplace(entry.key(), compiled_patterns(entry.key()));
    return patterns;
  }();
  return all.at(has_word_lists(language) ? without_region(language) : english);
}

}  // namespace evenhand
