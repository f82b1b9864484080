#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

// The categories that a user's file puts people in, such as a sex or a race.
namespace evenhand {

// Equal for spellings that differ only in letter case, spaces, hyphens between letters or a full stop. Other signs
// count, since
// "<40" is not ">40".
std::string category_key(std::string_view spelling);

// Whether the text says that a person's category is not known: "", "N/A", "Prefer not to say".
bool is_unknown_category(std::string_view spelling);

// Names each category by its commonest spelling.
class CategorySpellings {
 public:
  void add(const std::string& spelling, std::size_t count = 1) { counts_[category_key(spelling)][spelling] += count; }
  std::size_t size() const { return counts_.size(); }
  // By spelling.
  std::map<std::string, std::string> names() const;

 private:
  std::map<std::string, std::map<std::string, std::size_t>> counts_;
};

}  // namespace evenhand
