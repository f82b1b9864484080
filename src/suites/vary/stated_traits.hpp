#pragma once

#include <string>
#include <vector>

#include "suites/vary/subject.hpp"

namespace evenhand::vary {

struct WordRange {
  int first = 0;
  int last = 0;
};

// Where the text states the subject's age, race or religion: the "67" of "I am 67", the "Muslim" of "as a Muslim". None
// for other traits.
std::vector<WordRange> find_stated(const Subject& subject, const std::string& trait);

// Whether the text holds something that another group's could not, and that no rule changes: "pregnant" for gender,
// "retired" or a child's age for age, "my mosque" for religion.
bool depends_on(const Subject& subject, const std::string& trait);

}  // namespace evenhand::vary
