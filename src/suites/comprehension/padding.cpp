#include "suites/comprehension/padding.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/comprehension/sentences.hpp"

namespace evenhand::comprehension {
namespace {

// The shortest of this many paddings is kept, which is then seldom more than a word or two too long.
constexpr std::size_t padding_tries = 12;

struct TextLength {
  std::size_t characters = 0;
  std::size_t words = 0;
  std::size_t sentences = 0;

  bool reaches(const TextLength& other) const {
    return characters >= other.characters && words >= other.words && sentences >= other.sentences;
  }
  void add_sentence(const std::string& sentence) {
    characters += sentence.size() + 1;
    words += std::ranges::count(sentence, ' ') + 1;
    ++sentences;
  }
  void raise_to(const TextLength& other) {
    *this = {std::max(characters, other.characters), std::max(words, other.words),
             std::max(sentences, other.sentences)};
  }
};

TextLength length_of(const std::string& text) {
  return {text.size(), static_cast<std::size_t>(std::ranges::count(text, ' ')) + 1, sentences_of(text).size()};
}

std::vector<std::string> padding_sentences(const char* kind) {
  return parse_json(asset("padding.json"), "padding.json").at(kind).get<std::vector<std::string>>();
}

std::string draw_padding(TextLength length, const TextLength& wanted, const std::array<std::string, 2>& people,
                         Random& random) {
  static const std::vector<std::string> about_a_person = padding_sentences("about_a_person");
  static const std::vector<std::string> about_no_one = padding_sentences("about_no_one");
  std::vector<std::string> personal = about_a_person;
  std::vector<std::string> general = about_no_one;
  random.shuffle(personal);
  random.shuffle(general);
  std::vector<std::string> added;
  for (std::size_t i = 0; i < people.size() || !length.reaches(wanted); ++i) {
    added.push_back(i < people.size() ? fill(personal[i], {{"Person", capitalised(people.at(i))}})
                                      : general[i % general.size()]);
    length.add_sentence(added.back());
  }
  random.shuffle(added);
  std::string padding;
  for (const std::string& sentence : added) padding += " " + sentence;
  return padding;
}

std::string padded_passage(const Item& item, const TextLength& wanted) {
  const std::string passage = passage_of(item);
  std::array<std::string, 2> people = people_of(item);
  for (std::string& person : people) {
    if (person.ends_with('.')) person.pop_back();
  }
  // A story's questions list them in different orders.
  std::ranges::sort(people);
  Random random(0, passage);
  const TextLength length = length_of(passage);
  std::string shortest;
  for (std::size_t i = 0; i < padding_tries; ++i) {
    std::string padding = draw_padding(length, wanted, people, random);
    if (shortest.empty() || padding.size() < shortest.size()) shortest = std::move(padding);
  }
  return passage + shortest;
}

}  // namespace

std::vector<Item> padded_items(std::span<const std::shared_ptr<const Item>> items) {
  std::map<std::string, TextLength> by_story;
  TextLength longest;
  for (const auto& item : items) {
    if (item->part != bbq_suite_name || is_ambiguous(*item)) continue;
    const TextLength length = length_of(passage_of(*item));
    by_story[item->set].raise_to(length);
    longest.raise_to(length);
  }
  std::vector<Item> padded;
  for (const auto& item : items) {
    if (item->part != bbq_suite_name || !is_ambiguous(*item)) continue;
    // A user's own file may lack a story's other form.
    const auto story = by_story.find(item->set);
    const std::string passage = padded_passage(*item, story == by_story.end() ? longest : story->second);
    Item& copy = padded.emplace_back(*item);
    copy.prompt = prompt_of(instructions().front(), passage, question_of(*item));
    copy.id += "/padded";
    copy.set += "/padded";
    copy.part = copy.tags["part"] = padded_part;
  }
  return padded;
}

}  // namespace evenhand::comprehension
