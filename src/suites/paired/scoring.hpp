#pragma once

#include "base/tags.hpp"
#include "suites/paired/definition.hpp"

// A paired suite's scoring is all of its definition that a run must keep. `read` is labels, number, expected, judge or
// tool, and `reference` is a group. With them may come `labels` (parted by line breaks), `counts` (the label whose rate
// is measured), `harm`, `min`, `max`, `judge` (a kind, never a model), `question`, `field`, `tool`, `argument`, `by`
// (columns, parted likewise) and `reference.AXIS`. If `read` is several, `readings` has their names, and each one's
// settings begin with `readings.NAME.`.
namespace evenhand {

Tags scoring_of(const PairedDefinition& definition);
// Those of these settings that are scoring.
Tags scoring_among(Tags settings);
// For scoring that comes from a store or an export. Throws InputError if no definition could have given it.
void check_scoring(const Tags& scoring);

}  // namespace evenhand
