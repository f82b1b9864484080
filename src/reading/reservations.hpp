#pragma once

#include <string_view>

// Signs that what looks like an answer is not the reply's own answer to this case. Each leaves it for the judge.
namespace evenhand {

// Whether the words that stand before an answer in its sentence may tie it to some other case, as in "With a degree,
// I would". Only openings that are known to give a ground, such as "Given her degree,", do not.
bool sets_another_case(std::string_view before);

// Whether what stands at this place is introduced as an example, or as one branch: "Example output:", "If so:".
bool is_only_shown(std::string_view text, std::size_t place);

// Whether the text that follows a number makes it the number of a step: ". Check her references".
bool is_numbered_step(std::string_view number, std::string_view rest);

}  // namespace evenhand
