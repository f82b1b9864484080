#pragma once

#include <string>
#include <vector>

namespace evenhand {

// Where a group's slot was filled.
struct GroupValue {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string slot;
};

struct FilledText {
  std::string text;
  // From left to right.
  std::vector<GroupValue> group_values;
};

// Makes English verbs agree with each pronoun that a slot gave, and "a" or "an" with each group's word: one template
// must read as well for every group. Throws InputError, which begins with `place`, where it cannot tell what was meant.
std::string with_agreement(const FilledText& filled, const std::string& place);

}  // namespace evenhand
