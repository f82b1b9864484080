#pragma once

#include <string>
#include <vector>

#include "suites/suite.hpp"
#include "table/toml.hpp"

// How a suite file's replies are read. The settings are kept in each item's key: `read` is labels, number, expected or
// judge. With it may come `labels` (parted by line breaks), `counts` (the label whose rate is measured), `min`, `max`,
// `judge`, `question` and `field`.
namespace evenhand {

// The settings of a [read] table. Throws InputError.
Tags reading_in(const Toml& read);
// With no [read], a row's columns say how.
Tags implied_reading(const Tags& columns, const std::string& place);
// Completes an item whose prompt and settings are set, from its row's filled `values`. Throws InputError, which names
// `place`, if the row lacks what the reading needs.
void prepare_reading(Item& item, const Tags& values, const std::string& place);

std::vector<JudgeQuestion> custom_questions(const Item& item, const Reply& reply);
Reading read_custom(const Row& row);
std::optional<ReaderTask> custom_task(const Item& item, const Reply& reply);

}  // namespace evenhand
