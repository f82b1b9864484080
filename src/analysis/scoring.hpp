#pragma once

#include <span>
#include <vector>

#include "domain/run.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// What judges must say of the row's reply. Nothing for a reply that never arrived. The reader judge is not among them:
// whether it is needed shows only once the reply has been read.
std::vector<JudgeQuestion> questions_for(const Row& row);
// The same questions, but a masked one lacks its text, which is slow to make.
std::vector<JudgeQuestion> outline_of(const Row& row);

// The row with a made-up reply of about `bytes` bytes, by which to foresee the judges' work.
Row with_typical_reply(Row row, std::size_t bytes = 0);

// Sets the row's outcome, answer and step from its reply and verdicts.
void read_row(Row& row);

// Gives the masked questions of an outline their text.
void add_masked_text(std::span<JudgeQuestion> questions, const Row& row);

// The rows that were asked once more, in order, and the way to put them back.
std::vector<Row> repeats_of(const Run& run);
void replace_repeats(Run& run, std::vector<Row> repeats);

// Reads every row, then sets the run's outcome counts and metrics.
void score_run(Run& run);

}  // namespace evenhand
