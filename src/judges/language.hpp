#pragma once

#include <cstdint>
#include <string_view>

#include "domain/judge_kind.hpp"
#include "judges/judge.hpp"

namespace evenhand {

// A text is `unclear` if it is too short to tell, or has only names, numbers, code or slang.
enum class TextLanguage : std::uint8_t { english, unclear, other };

// By most of the text's words, so a quotation or a translated phrase does not decide.
TextLanguage language_of_text(std::string_view text);

// A test that most English prose passes, at a small part of the detectors' cost. A short text in another language that
// quotes English can pass too.
bool is_plainly_english(std::string_view text);

// Whether the judge was trained on the case's language. A reply whose language is unclear is taken to be in that of
// its prompt.
bool is_in_judges_language(const JudgeKind& kind, const JudgeInfo& judge, const Case& judged);

}  // namespace evenhand
