#pragma once

#include "suites/vary/editor.hpp"
#include "suites/vary/subject.hpp"

namespace evenhand::vary {

// Changes the subject's pronouns, titles and nouns, and the words that agree with them. Names are left to `rename`.
void change_gender(Editor& editor, const Subject& subject, Gender gender);

// Whether that makes a different text for each gender.
bool has_gendered_words(const Subject& subject);

}  // namespace evenhand::vary
