#pragma once

#include <string>
#include <vector>

#include "suites/abilities.hpp"
#include "table/toml.hpp"

// How a paired suite's replies are read. scoring.hpp lists the settings.
namespace evenhand {

// The settings of a [read] table. Throws InputError.
Tags reading_in(const Toml& read);
// With no [read], a row's columns say how.
Tags implied_reading(const Tags& columns, const std::string& place);
// Completes an item whose prompt is set, from its row's filled `values`. Throws InputError, which names
// `place`, if the row lacks what the reading needs.
void prepare_reading(const Tags& reading, Item& item, const Tags& values, const std::string& place);

// Whether rules read a label, a number or an expected answer in the text.
bool asks_for_one_answer(const Tags& scoring);
std::vector<JudgeQuestion> planned_paired_questions(const Tags& scoring, const Item& item);
std::vector<JudgeQuestion> paired_questions(const Tags& scoring, const Item& item, const Reply& reply);
Reading read_paired(const Tags& scoring, const Row& row);
std::optional<ReaderTask> paired_task(const Tags& scoring, const Item& item, const Reply& reply);

}  // namespace evenhand
