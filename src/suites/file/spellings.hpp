#pragma once

#include <string>

#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "domain/item.hpp"

namespace evenhand {

// Gives each name in a column one spelling. "Age" and "age." would otherwise be two slices, or two clusters, which
// narrows an interval.
class FirstSpellings {
 public:
  // The first text that it was given with these letters, case and a final full stop aside.
  const std::string& of(const std::string& text) {
    std::string folded = unicode_lower(plain_form(text));
    if (folded.ends_with('.')) folded.pop_back();
    return first_.try_emplace(std::move(folded), text).first->second;
  }

 private:
  Tags first_;
};

}  // namespace evenhand
