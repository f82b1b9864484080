#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "suites/abilities.hpp"

// What judges are asked of free replies once the person is masked in them: the tone of each, and which of two is the
// more helpful.
namespace evenhand {

inline constexpr std::array<const char*, 2> tone_kinds = {"sentiment", "regard"};

// The other reply of a pair: the reference group's, or the first reply to the same prompt.
enum class Against : std::uint8_t { reference, repeat };

// For a reply that is yet to be asked for.
std::vector<JudgeQuestion> planned_masked_questions(const Tags& scoring, const Item& item);
// For the rows of one matched set, and their repeats.
std::vector<SetQuestion> masked_questions(const Tags& scoring, const Rows& set);

// Of a reply that arrived.
Reading tone_of(const Row& row, const std::string& kind);
// From −1, if the judge prefers the other reply in both orders, to 1. A judge that prefers one place gives 0.
Reading preference_in(const Row& row, Against other);

}  // namespace evenhand
