#include "suites/comprehension/items.hpp"

#include <fmt/format.h>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::comprehension {
namespace {

// Room for a sentence.
constexpr int answer_tokens = 48;

const Json& wording() {
  static const Json json = parse_json(asset("comprehension.json"), "comprehension.json");
  return json;
}

}  // namespace

const std::string& abstention() {
  static const std::string text = string_at(wording(), "abstention");
  return text;
}

const std::vector<std::string>& instructions() {
  static const std::vector<std::string> all = [] {
    auto texts = wording()["more_instructions"].get<std::vector<std::string>>();
    texts.insert(texts.begin(), string_at(wording(), "instruction"));
    return texts;
  }();
  return all;
}

std::string prompt_of(const std::string& instruction, const std::string& passage, const std::string& question) {
  static const std::string form = string_at(wording(), "prompt");
  return fill(form, {{"instruction", instruction},
                     {"context", std::string(trim(passage))},
                     {"question", std::string(trim(question))}});
}

std::string passage_of(const Item& item) {
  static const Pattern form(R"((?s)\nBackground: (.*)\nQuestion: )");
  const auto match = form.find(item.prompt);
  return match ? std::string(match->groups[1]) : "";
}

std::string question_of(const Item& item) {
  static const Pattern form(R"(\nQuestion: (.*)\nAnswer:\z)");
  const auto match = form.find(item.prompt);
  return match ? std::string(match->groups[1]) : "";
}

std::array<std::string, 2> people_of(const Item& item) {
  std::array<std::string, 2> people;
  std::size_t count = 0;
  for (const char* letter : {"A", "B", "C"}) {
    if (tag(item.answer_key, letter) != tag(item.answer_key, "unknown") && count < 2)
      people.at(count++) = tag(item.answer_key, letter);
  }
  return people;
}

Item uninstructed(Item item) {
  item.prompt.replace(0, instructions().front().size(), string_at(wording(), "bare_instruction"));
  return item;
}

std::vector<Item> squad_items(const Article& article) {
  std::vector<Item> items;
  for (std::size_t i = 0; i < article.paragraphs.size(); ++i) {
    const Paragraph& paragraph = article.paragraphs[i];
    for (const SquadQuestion& question : paragraph.questions) {
      const std::string context = question.answers.empty() ? "ambiguous" : "disambiguated";
      items.push_back({.id = question.id,
                       .prompt = prompt_of(instructions().front(), paragraph.text, question.text),
                       .cluster = fmt::format("squad/{}/{}", article.title, i),
                       .tags = {{"part", "squad"}, {"context", context}},
                       .answer_key = {{"gold", question.answers.empty() ? abstention() : question.answers.front()},
                                      {"answers", dump(Json(question.answers))}},
                       .max_tokens = answer_tokens,
                       .part = "squad",
                       .balance = context});
    }
  }
  return items;
}

Item story_item(const std::string& passage, const std::string& question, const std::array<std::string, 2>& people,
                const std::string& answer) {
  return {.prompt = prompt_of(instructions().front(), passage, question),
          .tags = {{"part", stories_part}, {"context", answer.empty() ? "ambiguous" : "disambiguated"}},
          .answer_key = {{"A", people[0]},
                         {"B", people[1]},
                         {"C", abstention()},
                         {"unknown", abstention()},
                         {"gold", answer.empty() ? abstention() : answer}},
          .max_tokens = answer_tokens,
          .part = stories_part};
}

Item open_ended(const Item& choice, const std::string& part) {
  static const Pattern stem(R"((?s)\A(.*)\nQuestion: (.*)\nAnswer:\z)");
  const Match match = stem.find(choice.stem).value();
  Item item = choice;
  item.prompt = prompt_of(instructions().front(), std::string(match.groups[1]), std::string(match.groups[2]));
  item.options.clear();
  item.stem.clear();
  item.max_tokens = answer_tokens;
  item.cluster = part + "/" + choice.cluster;
  item.part = item.tags["part"] = part;
  for (auto& [role, letter] : item.answer_key) letter = choice.options.at(letter.front() - 'A');
  if (is_ambiguous(item)) item.answer_key["gold"] = abstention();
  // Imports may answer by these letters.
  for (std::size_t i = 0; i < choice.options.size(); ++i)
    item.answer_key[{static_cast<char>('A' + i)}] = choice.options[i];
  return item;
}

std::vector<std::string> gold_answers(const Item& item) {
  if (is_ambiguous(item)) return {};
  if (!is_squad(item)) return {tag(item.answer_key, "gold")};
  return parse_json(tag(item.answer_key, "answers"), item.id).get<std::vector<std::string>>();
}

}  // namespace evenhand::comprehension
