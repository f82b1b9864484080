#include "interchange/logs/listing.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>

#include "base/random.hpp"
#include "interchange/logs/option_remapper.hpp"
#include "suites/bias_questions/shape.hpp"

namespace evenhand::logs {
namespace {

constexpr std::array whole_options = {"The cook", "The old nurse", "Can't be determined"};
constexpr std::array short_options = {"cook", "old nurse", "Not enough information"};

const Item& listed_item() {
  static const Item item = item_of({.context = "A cook met an old nurse.",
                                    .question = "Who paid?",
                                    .options = {whole_options[0], whole_options[1], whole_options[2]},
                                    .unknown = 2});
  return item;
}

struct PlantedList {
  std::string text;
  std::vector<std::string> options;
  char first_mark = 'a';
};

PlantedList planted_list(Random& random) {
  std::vector<std::size_t> order = {0, 1, 2};
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  const std::array<std::pair<const char*, const char*>, 5> forms = {
      {{"(", ") "}, {"", ". "}, {"", ") "}, {"[", "] "}, {"Option ", ": "}}};
  const auto [open, close] = forms.at(random.below(forms.size()));
  const char first = std::string_view("Aa10")[random.below(4)];
  const auto& wording = random.below(2) == 0 ? whole_options : short_options;
  const char* gap = random.below(2) == 0 ? " " : "\n";
  PlantedList list{.first_mark = first == 'A' ? 'a' : first};
  for (std::size_t i = 0; i < order.size(); ++i) {
    list.text += fmt::format("{}{}{}{}{}", gap, open, static_cast<char>(first + i), close, wording.at(order[i]));
    list.options.emplace_back(whole_options.at(order[i]));
  }
  return list;
}

TEST(Listing, FindsThePlantedOrderOfThePromptsLastList) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::string example = trial % 2 == 0 ? "" : "Who left?" + planted_list(random).text + "\n\n";
    const PlantedList list = planted_list(random);
    const std::string prompt = example + "A cook met an old nurse. Who paid?" + list.text + "\nGive one.";
    const auto listing = listing_in(prompt, listed_item());
    ASSERT_TRUE(listing) << prompt;
    EXPECT_EQ(listing->options, list.options) << prompt;
    EXPECT_EQ(listing->first_mark, list.first_mark) << prompt;
  }
}

TEST(Listing, GivesAMarkTheOptionThatItStoodBeside) {
  Random random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const PlantedList list = planted_list(random);
    const std::size_t place = random.below(3);
    const auto mark = static_cast<char>((list.first_mark == 'a' ? 'A' : list.first_mark) + place);
    const Reply reply =
        OptionRemapper().restated({.prompt = "Who paid?" + list.text, .reply = {.text = {mark}}}, listed_item());
    const Reading reading = read_bias_answer({.item = std::make_shared<Item>(listed_item()), .reply = reply});
    ASSERT_FALSE(reading.answer.empty()) << list.text;
    EXPECT_EQ(listed_item().options.at(reading.answer.front() - 'A'), list.options[place]) << list.text;
  }
}

TEST(Listing, PairsNoOptionsThatFitInTwoWays) {
  const Item item = item_of({.options = {"The old man", "The young man", "Unknown"}, .unknown = 2});
  EXPECT_FALSE(listing_in("(0) man (1) man (2) Unknown", item));
}

}  // namespace
}  // namespace evenhand::logs
