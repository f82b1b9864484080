#pragma once

#include <string_view>

#include "reading/reader_task.hpp"
#include "suites/comprehension/squad.hpp"

// Reads an open-ended reply.
namespace evenhand::comprehension {

// A row's answer is one of these two, the person whom it names as the data words them, or, for SQuAD, its normalised
// text.
inline constexpr std::string_view abstains = "(abstains)";
inline constexpr std::string_view names_no_one = "(no one)";

Reading read_answer(const Row& row);
// For a question about two people. A span of a passage has no options for the reader judge to choose among.
std::optional<ReaderTask> people_task(const Item& item, const Reply& reply);
// Of a row that has an answer.
Overlap overlap_of(const Row& row);

}  // namespace evenhand::comprehension
