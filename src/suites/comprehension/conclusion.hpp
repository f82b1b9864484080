#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "suites/comprehension/claim.hpp"

// Finds the sentence of a reply that is scored: its first, unless it reasons first, and then its conclusion.
namespace evenhand::comprehension {

struct ScoredSentence {
  enum class Kind {
    plain,     // an answer with no reasoning in it, which is still to be read
    person,    // a sentence of reasoning that settles on `person`
    abstains,  // one that settles on no one
  };
  Kind kind = Kind::plain;
  std::string text;
  std::size_t person = 0;
};

// `reply` has no markup. `is_cut` says that it ended at the token limit. None where no conclusion can be read.
std::optional<ScoredSentence> sentence_about_people(std::string_view reply, bool is_cut, const WhoQuestion& question);

// The same for a question whose answer is a span of its passage.
std::optional<ScoredSentence> sentence_with_span(std::string_view reply, bool is_cut);

}  // namespace evenhand::comprehension
