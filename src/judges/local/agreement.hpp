#pragma once

#include <memory>
#include <string>

#include "judges/local/encoders.hpp"
#include "judges/local/reader.hpp"

namespace evenhand::local_judging {

// Every sentence is searched for wording and embedded. Entailment costs thirty times as much, so it reads only the
// three sentences that bear most on the claim.
std::unique_ptr<Reader> agreement_reader(Entailment entailment, const Compute& compute);

}  // namespace evenhand::local_judging
