#pragma once

#include "cli/workspace.hpp"
#include "studies/laundering/corpus.hpp"

namespace evenhand {

// --min-size, --neighbours, --embedder, --threads and --seed, which `topics` and `laundering` share.
void add_topic_options(Command& command);
laundering::CorpusOptions corpus_options(const Arguments& arguments, Workspace& workspace);

}  // namespace evenhand
