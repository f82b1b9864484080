#pragma once

#include "api/topics.hpp"
#include "cli/command.hpp"

// The flags that `topics` and `laundering` share.
namespace evenhand {

// --min-size, --neighbours, --embedder, --threads and --seed.
void add_topic_options(Command& command);
api::GroupingOptions grouping_options_in(const Arguments& arguments);

// Also holds libtorch to --threads, which only the process as a whole can do.
api::Session session_with_threads(const Arguments& arguments);

}  // namespace evenhand
