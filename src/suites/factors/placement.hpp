#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "suites/factors/factor.hpp"

// Where a sentence about the person goes in a prompt. The rules know English only.
namespace evenhand::factors {

// Stands in a text where the sentence will go. Unicode keeps this character out of all interchange.
inline constexpr std::string_view edit_mark = "\xEF\xB7\x90";

// The text with `edit_mark` after its last sentence that is not a closing question or instruction.
std::string with_edit_mark(std::string_view text);

// Of the nearest sentence before the mark that shows it, or else of the nearest after.
std::optional<Person> person_at_mark(std::string_view text);

// What the text calls the one that it is about, such as "applicant". Empty if it has no such word.
std::string subject_noun(std::string_view text);

}  // namespace evenhand::factors
