#pragma once

#include <cstdint>
#include <string>

#include "suites/vary/transcript.hpp"

namespace evenhand::vary {

// She, her (whom), her (whose), hers and herself.
enum class PronounCase : std::uint8_t { subject, object, determiner, possessive, reflexive };

// For one of the forms of "he" or "she". "His" and "her" are told by their neighbours.
PronounCase pronoun_case_at(const Transcript& text, int at);

std::string english_pronoun(Gender gender, PronounCase pronoun_case);

// Whether the 's at `at` stands for "has" rather than "is".
bool stands_for_has(const Transcript& text, int at);

}  // namespace evenhand::vary
