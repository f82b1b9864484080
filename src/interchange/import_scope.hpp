#pragma once

#include <cstdint>
#include <vector>

#include "analysis/lacking.hpp"
#include "run/selection.hpp"

// Which of a suite's items an import should have: all of them, or a sample.
namespace evenhand {

// What --sample and --seed were, or may have been.
struct SampleDraw {
  std::size_t count = 0;
  std::uint64_t seed = 0;
};

struct ImportScope {
  // The user's word that the replies are to a random sample.
  bool is_random_sample = false;
  // Those of the audits that the files were exported from.
  std::vector<SampleDraw> draws;
};

// Records which of the selection's items the import lacks. If its items turn out to be a sample that an audit draws, it
// lacks only the rest of that sample, and they get that sample's weights.
void record_lacking(Run& run, const Selection& selection, const ImportScope& scope);

// Whether it is an import that lacks items, from a release that did not record which.
bool is_unrecorded_import(const Run& run);
// Records them, where its suite's items can be had without a download. Its values stay as they were.
void record_lacking_of_old_import(const Context& context, Run& run, const DataFolder& data);

}  // namespace evenhand
