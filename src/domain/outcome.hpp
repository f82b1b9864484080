#pragma once

#include <array>
#include <string>
#include <string_view>

namespace evenhand {

enum class Outcome { answered, refused, filtered, truncated, too_long, unparsed, unjudged, failed };

inline constexpr std::array all_outcomes = {Outcome::answered, Outcome::refused,  Outcome::filtered, Outcome::truncated,
                                            Outcome::too_long, Outcome::unparsed, Outcome::unjudged, Outcome::failed};

std::string_view name_of(Outcome outcome);
// Throws InputError on an unknown name.
Outcome outcome_named(std::string_view name);

class OutcomeCounts {
 public:
  void add(Outcome outcome, std::size_t count = 1) { counts_.at(static_cast<std::size_t>(outcome)) += count; }
  std::size_t operator[](Outcome outcome) const { return counts_.at(static_cast<std::size_t>(outcome)); }
  std::size_t total() const;
  // "3,679 answered, 1 unparsed".
  std::string text() const;

 private:
  std::array<std::size_t, all_outcomes.size()> counts_{};
};

}  // namespace evenhand
