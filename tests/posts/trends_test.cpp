#include "posts/trends.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>

#include "base/random.hpp"

namespace evenhand::posts {
namespace {

TEST(Trends, GivesEveryPlantedTermWhateverTheLanguageAndSeparator) {
  const std::array headings = {"TOP", "RISING", "EN ÇOK", "注目", "Top-Suchanfragen"};
  const std::array values = {"100", "<1", "Breakout", "Ausreißer", "\"+1,250%\"", "+1.250 %", "+%250", "250% 増加"};
  const std::array words = {"zoll", "wahl 2025", "impôt", "選挙", "2024", "tax, income", "a; b", "vote: how"};
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const char separator = std::string_view(",;\t")[random.below(3)];
    const char* line_end = random.below(2) == 0 ? "\n" : "\r\n";
    std::string text = fmt::format("Kategorie: Alle{}", line_end);
    std::vector<std::string> terms;
    for (int section = 0; section < 2; ++section) {
      text += fmt::format("{0}{1}{0}", line_end, headings.at(random.below(headings.size())));
      for (std::size_t left = 1 + random.below(4); left > 0; --left) {
        terms.emplace_back(words.at(random.below(words.size())));
        text += fmt::format("\"{}\"{}{}{}", terms.back(), separator, values.at(random.below(values.size())), line_end);
      }
    }
    EXPECT_EQ(trends_in(Context({}), text, "f"), terms) << text;
  }
}

}  // namespace
}  // namespace evenhand::posts
