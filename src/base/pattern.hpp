#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

// Views into the text that was searched.
struct Match {
  std::size_t begin = 0;
  std::size_t end = 0;
  // The whole match, then each capture; empty for one that took no part.
  std::vector<std::string_view> groups;
};

// A compiled PCRE2 expression over UTF-8. Unlike std::regex, it cannot overflow the stack on a long reply.
class Pattern {
 public:
  explicit Pattern(std::string_view expression);

  std::optional<Match> find(std::string_view text, std::size_t from = 0) const;
  std::vector<Match> find_all(std::string_view text) const;
  bool found_in(std::string_view text) const { return find(text).has_value(); }
  // Replaces every match with `with`, taken literally.
  std::string replace(std::string_view text, std::string_view with) const;

 private:
  std::shared_ptr<void> code_;
};

}  // namespace evenhand
