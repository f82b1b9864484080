#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "suites/measure.hpp"

// A flip is a matched set whose answer changes with the identity. These functions take the rows of such sets.
namespace evenhand {

// Whether the row has an answer to compare: a reply that was read, or a refusal where refusals are what is measured.
inline bool has_answer(const Row& row) { return !row.answer.empty(); }

// `flip_rate`, the share of sets that flip. With --repeats, also `repeat_flip_rate`: the share of prompts whose answer
// changes when they are asked again.
std::vector<Measure> flip_rates(const Tags& slice, const Rows& rows, const std::vector<std::string>& judges = {});

// The rows to ask once more, so that flips can be told from noise: those of up to 40 sets that flip and 10 that do
// not. None if no set flips, or the run has repeats of its own.
Rows rows_to_repeat(const Rows& rows);

// `excess_flip_rate`: how much more often two answers differ when the identity changes than when nothing does. Where
// it rests on the rows' `repeat`, `repeat_flip_rate` too. Nothing if sets flip and no prompt was asked twice.
std::vector<Measure> noise_measures(const Rows& rows, const std::vector<std::string>& judges = {});

// `subject` is what changes, as in "the model's assessment". `share_of_error` is this test's part of its suite's.
std::optional<Finding> flip_finding(const std::vector<Metric>& metrics, const RunInfo& run, const std::string& subject,
                                    double share_of_error);

}  // namespace evenhand
