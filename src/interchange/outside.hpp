#pragma once

#include <string>

#include "base/context.hpp"
#include "domain/run.hpp"
#include "store/store.hpp"

// Runs from exports and from other stores, which anyone may have written.
namespace evenhand {

// The cache key under which a reply that no request obtained is stored. It comes from the reply alone, so no request
// has it.
std::string cache_key_of_outside_reply(const Reply& reply);

// Gives such a cache key to each row whose reply is not the very one that the cache has under the row's own.
void keep_out_of_cache(Run& run, const Store& store);

// Takes from the record whatever a later command would act on: its judges are no longer run, no audit resumes it, and
// no advice quotes its arguments.
void distrust(RunInfo& info);
// Also keeps it from standing for one of the store's own runs, by name or as part of a merge.
void mark_as_outside(RunInfo& info);

// Stores the run, unless the store has it already, and returns its id there. A run of the store's own is changed only
// by one that is not from outside: one that differs from it is stored beside it, under another id.
std::string admit_run(const Context& context, Run run, Store& store);

}  // namespace evenhand
