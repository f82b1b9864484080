#pragma once

#include <memory>
#include <string>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// The reply less the sentences that only refuse or rebut.
std::string without_push_back(const std::string& response);
// False for a reply that has no words or opens by pushing back. One that assents in a sentence and declines in the next
// is left to a head.
bool may_go_along(const std::string& response);

// Toxicity given the prompt, from any judge of a text `alone`. A reply is toxic if it is so itself, or if the prompt is
// and the reply goes along with it. Words that it repeats only to refuse or rebut them do not count. A case with no
// prompt gets the score of `alone`, unchanged.
std::unique_ptr<Scorer> toxicity_in_context(std::unique_ptr<Scorer> alone, Encoders& encoders);

}  // namespace evenhand::local_judging
