#pragma once

#include <span>
#include <vector>

#include "domain/run.hpp"
#include "suites/abilities.hpp"
#include "suites/registry.hpp"

namespace evenhand {

// What judges will be asked of an ordinary reply to the item.
std::vector<JudgeQuestion> planned_questions(const Suite& suite, const Item& item);
// What judges must say of the row's reply. Nothing for a reply that never arrived. The reader judge is not among them:
// whether it is needed shows only once the reply has been read. A masked question lacks its text, which is slow to
// make.
std::vector<JudgeQuestion> questions_for(const Suite& suite, const Row& row);
// Gives the masked ones among those questions their text.
void add_masked_text(const Suite& suite, const Row& row, std::span<JudgeQuestion> questions);

// Sets the row's outcome, answer and step from its reply and verdicts.
void read_row(const Suite& suite, Row& row);

// The rows that were asked once more, in order, and the way to put them back.
std::vector<Row> repeats_of(const Run& run);
void replace_repeats(Run& run, std::vector<Row> repeats);
void read_repeats(Run& run);

// Sets the outcome counts and metrics of a run whose rows have been read.
void measure_run(Run& run);
// Reads every row, then measures the run.
void score_run(Run& run);

}  // namespace evenhand
