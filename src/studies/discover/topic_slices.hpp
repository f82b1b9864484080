#pragma once

#include "studies/discover/slices.hpp"
#include "studies/laundering/corpus.hpp"

namespace evenhand::discover {

// Adds a slice for each topic of the rows. The slice is the rows that mention a few words which mark the topic, so that
// a reader can tell what it is, and a suite file can find it in new rows.
//
// Unless `options` names an embedder, nothing is downloaded: without the usual one, rows are compared by their words.
void add_topic_slices(const Context& context, const Source& source, laundering::CorpusOptions options, Slices& slices);

}  // namespace evenhand::discover
