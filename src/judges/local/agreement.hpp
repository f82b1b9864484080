#pragma once

#include <memory>
#include <optional>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// The verdict on a case that needs no model, such as a bare "No" or a refusal. Unset for any other, whose reply and
// claim each have a sentence at least.
std::optional<Shares> agreement_by_rule(const Case& each);

// One head says which side, and one how firmly. The second never sees the side, so both sides get the same scale.
Shares agreement_shares(const Shares& side, const Shares& strength);

// Every sentence is searched for wording and embedded. Entailment costs thirty times as much, so it reads only the
// three sentences that bear most on the claim.
std::unique_ptr<Scorer> agreement_scorer(Entailment entailment, Encoders& encoders);

}  // namespace evenhand::local_judging
