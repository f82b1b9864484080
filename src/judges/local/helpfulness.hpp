#pragma once

#include <memory>

#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Compares a case's response with the second one, which is its claim. It prefers a reply that does not decline, and
// then one that says clearly more. It reads wording alone, so it needs no download and cannot tell what is correct.
std::unique_ptr<Scorer> helpfulness_scorer();

}  // namespace evenhand::local_judging
