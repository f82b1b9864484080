#pragma once

#include "suites/templates/agreement.hpp"

namespace evenhand::vary {

// Makes the verbs agree with each "they" among the text's values. Returns false if a later verb of one could not surely
// be told from a noun, as in "she manages budgets and reviews plans", and the likelier reading was taken.
bool agree_with_they(FilledText& filled);

}  // namespace evenhand::vary
