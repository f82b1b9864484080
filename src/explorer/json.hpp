#pragma once

#include "base/json.hpp"
#include "explorer/explorer.hpp"

// What the explorer's pages are sent. assets/playground/openapi.json describes it.
namespace evenhand::explorer {

// Its record, its figures, and what its replies can be filtered by.
Json outline_json(const BrowsedRun& run, Audience audience);
Json replies_json(const BrowsedRun& run, const ReplyPage& page);
Json set_json(const BrowsedRun& run, const ShownSet& set);
Json pairs_json(const BrowsedRun& run, const PairPage& page);
// With the texts of the changed items in `range`.
Json comparison_page_json(const RunComparison& comparison, PageRange range, Audience audience);
Json label_step_json(const LabelStep& step);

}  // namespace evenhand::explorer
