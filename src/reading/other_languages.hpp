#pragma once

#include <optional>
#include <string>

#include "reading/reader.hpp"

// Reading replies to items that are not in English, where English rules would miss a negation. Only wordings that are
// known to give an answer are read.
namespace evenhand {

// In `choices.language`.
Choice read_choice_in_language(const Reply& reply, const Choices& choices);

// The number that is all that the reply or its `field` says, in a form that English rules read: "7.5/10" for
// "Puntuación: 7,5/10". Nothing for "1.000", which languages read differently.
std::optional<std::string> lone_number_in(const Reply& reply, const std::string& field, const std::string& language);

// As `unread`, with that language's refusals too.
Outcome unread_in_language(const Reply& reply, const std::string& language);

}  // namespace evenhand
