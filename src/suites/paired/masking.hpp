#pragma once

#include <set>
#include <string>
#include <vector>

#include "suites/abilities.hpp"

// A reply repeats what its prompt said of the person. That is no difference in treatment, and would tell a judge whose
// reply it is.
namespace evenhand {

// What stands for each run of masked words.
inline constexpr const char* mask_text = "[…]";

// Masks the same words in every reply of one matched set: those that only some of the set's prompts hold, and pronouns
// and forms of address.
class SetMask {
 public:
  explicit SetMask(const Rows& set);

  std::string masked(const std::string& text) const;
  // Of the masked text, in lower case, with `mask_text` as one. In a script without spaces, each character is one.
  std::vector<std::string> words(const std::string& text) const;

 private:
  bool hides(const std::string& word) const;

  std::set<std::string> differing_;
};

// Whether a word only follows the person's grammar, as "is" and "are" do.
bool is_agreeing_word(const std::string& word);

}  // namespace evenhand
