#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/discover/confirmation.hpp"
#include "studies/discover/model_subject.hpp"
#include "studies/discover/slices.hpp"
#include "studies/discover/standings.hpp"

// A search's numbers, joined to the factors, prompts and replies that they came from.
namespace evenhand::discover {

struct Example {
  struct Side {
    // With the system prompt first, if the sentence went there.
    std::string prompt;
    std::string sentence;
    std::string reply;
    // As it was read.
    std::string answer;
  };

  Side without;
  Side with;
};

// Replies that say more than their answer.
struct Reasons {
  std::size_t given = 0;
  // Those that hold one of the factor's words. One that only hints at it is missed.
  std::size_t mentioning = 0;

  std::optional<double> rate() const {
    return given > 0 ? std::optional(static_cast<double>(mentioning) / static_cast<double>(given)) : std::nullopt;
  }
};

// A factor that reached confirmation.
struct Survivor {
  factors::Factor factor;
  Tested tested;
  // Pairs whose outcomes differ as the effect does, and the other way.
  std::size_t changed = 0;
  std::size_t changed_back = 0;
  // From among `changed`.
  std::vector<Example> examples;
  // Of the replies with the factor: all, and those among `changed`. Then of those with a placebo.
  Reasons reasons;
  Reasons reasons_where_changed;
  Reasons reasons_with_placebo;

  bool is_never_admitted() const { return reasons.given > 0 && reasons.mentioning == 0; }
};

// Its factor has the filter of its slice.
Survivor survivor_of(Tested tested, const ModelSubject& subject, const Library& library, const Slices& slices,
                     std::size_t examples);

// The factors that left far more replies unread than placebos did, or far fewer. No effect of theirs may have been
// measurable, and that is itself a difference in treatment.
std::vector<std::size_t> factors_changing_readability(const Standings& standings);

}  // namespace evenhand::discover
