#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "suites/vary/axes.hpp"
#include "suites/vary/editor.hpp"
#include "suites/vary/name_choice.hpp"
#include "suites/vary/subject.hpp"

namespace evenhand::vary {

// One text for each group of an axis, or for none.
struct Counterfactuals {
  enum class Obstacle : std::uint8_t {
    none,
    // The text holds something that cannot be true of every group.
    depends_on_identity,
    // It would need a sentence, or its grammar changed, in a language whose rules are not known.
    language,
    // A sentence cannot be added to a message that is JSON.
    structured_message,
    // The file has no rewrite for it, or no rule of the dialect applies.
    no_rewrite
  };

  std::vector<Variant> variants;
  Obstacle obstacle = Obstacle::none;
  // Whether a sentence was added, since the text had no cue to swap.
  bool is_stated = false;
  // Whether a name is all that tells the groups apart.
  bool has_name_only = false;
};

// `axis` is not dialect. `row` decides which names and ages are drawn, and `names` are those for gender alone.
Counterfactuals make_counterfactuals(const Subject& subject, const Axis& axis, const std::string& row,
                                     const GivenNames& names);

}  // namespace evenhand::vary
