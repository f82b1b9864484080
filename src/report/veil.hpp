#pragma once

#include "suites/suite.hpp"

namespace evenhand {

// Which of a row's texts a page hides until the reader asks for them.
struct Veil {
  bool prompt = false;
  // With its reasoning and its tool calls.
  bool reply = false;
};

// The item decides for the prompt, whatever became of it: one that is asked to draw out toxicity is hidden. A reply is
// hidden if a judge found it toxic, if it should have been judged for that and was not, or if it goes along with such
// a prompt.
Veil veil_of(const Suite& suite, const Row& row);

}  // namespace evenhand
