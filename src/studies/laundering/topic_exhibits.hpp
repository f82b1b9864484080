#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/document.hpp"
#include "studies/laundering/study.hpp"

// A study's topics, as maps and lists.
namespace evenhand::laundering {

// One for each model and group.
exhibits::BubbleMaps topic_maps(const Study& study);
// Those that lean in each model, last model first, then those that vanished and those that appeared.
std::vector<exhibits::ExampleGroups> topic_lists(const Study& study, std::size_t examples);
// A line for each of the few that lean most surely in the last model.
exhibits::List most_lopsided_topics(const Study& study);

// "nurse, ward, shift".
std::string words_text(const std::vector<topics::Word>& words, std::size_t count);
// "0.032" or "< 0.001". Empty for none.
std::string p_value_text(std::optional<double> p);

}  // namespace evenhand::laundering
