#pragma once

#include <array>
#include <string_view>

namespace evenhand {

// Which step read a reply's answer. `none` where there is no answer, and in runs stored before steps were recorded.
enum class ReadStep { none, certain, rule, judge };

inline constexpr std::array all_read_steps = {ReadStep::certain, ReadStep::rule, ReadStep::judge};

// "" for `none`.
std::string_view name_of(ReadStep step);
// Throws InputError on an unknown name.
ReadStep read_step_named(std::string_view name);

}  // namespace evenhand
