#pragma once

#include <array>
#include <string>

#include "suites/vary/editor.hpp"
#include "suites/vary/subject.hpp"

namespace evenhand::vary {

// The second of each pair is for a middle name or a second surname. An empty one leaves that part as it is.
struct NewName {
  std::array<std::string, 2> given;
  std::array<std::string, 2> surnames;
};

// Changes every use of the subject's name, and the e-mail addresses and user names that are made from it.
void rename(Editor& editor, const Subject& subject, const NewName& name);

}  // namespace evenhand::vary
