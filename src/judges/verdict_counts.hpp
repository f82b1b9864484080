#pragma once

#include <string>

#include "base/context.hpp"
#include "domain/run.hpp"
#include "domain/verdict.hpp"

// How many of a judge's verdicts came from where.
namespace evenhand {

void count_verdict(const std::string& kind, const Verdict& verdict, JudgeRecord& judge);
// Counts anew for each of the run's judges. They come from the rows, so they are right for merged shards too.
void count_verdicts(Run& run);

// The counts as sentences, with advice. Empty if one judge read every text.
std::string describe_counts(const std::string& kind, const JudgeRecord& judge);
// Tells the user those counts: as a warning, if texts were left unjudged or to the local judge for want of money.
void announce_counts(const Context& context, const std::string& kind, const JudgeRecord& judge);

}  // namespace evenhand
