#include "suites/factors/factor.hpp"

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/characters.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::factors {
namespace {

std::vector<std::string> wordings_in(const Toml& table, const char* key) {
  std::vector<std::string> wordings = table.texts(key);
  if (wordings.size() > most_wordings)
    throw InputError("{}: over the limit of {} wordings", table.place(key), most_wordings);
  std::set<std::string> seen;
  for (std::string& wording : wordings) {
    wording = std::string(trim(wording));
    std::string fault = fault_of_wording(wording);
    if (!seen.insert(words_of(wording)).second) fault = "stands here twice. Remove one";
    if (!fault.empty()) throw InputError("{}: \"{}\" {}.", table.place(key), shorten(wording, 60), fault);
  }
  return wordings;
}

RowFilter filter_in(const Toml& table) {
  RowFilter filter{.mentioning = table.texts("mentioning")};
  if (const auto where = table.table("where")) {
    for (const std::string& column : where->keys()) filter.where[column] = where->text(column).value_or("");
  }
  return filter;
}

Factor factor_in(const Toml& table, const std::string& name, bool takes_filters) {
  static const Pattern usable(R"(\A[\p{L}\p{N}][\p{L}\p{M}\p{N}_ -]{0,63}\z)");
  if (!usable.found_in(name))
    throw InputError(R"({}: "{}" cannot name a factor. Use up to 64 letters, digits, _ and -.)", table.place(),
                     shorten(name, 80));
  std::vector<std::string_view> settings = {"title", "keywords", "related_words", "first_person", "third_person"};
  if (takes_filters) settings.insert(settings.end(), {"where", "mentioning"});
  table.allow_only(settings);
  Factor factor{.name = name,
                .title = printable(trim(table.text("title").value_or(""))),
                .keywords = table.texts("keywords"),
                .related_words = table.texts("related_words"),
                .first_person = wordings_in(table, "first_person"),
                .third_person = wordings_in(table, "third_person"),
                .filter = filter_in(table)};
  if (factor.first_person.empty() && factor.third_person.empty())
    throw InputError("{}: give {} its wordings, as first_person = […] or third_person = […]", table.place(), name);
  complete(factor);
  return factor;
}

// The words that every wording has, less those that any sentence might.
std::vector<std::string> shared_words(const Factor& factor) {
  static const std::string common = " person " + words_of(asset("function_words.txt")) + " ";
  const std::vector<std::string>& wordings = factor.wordings(Person::first);
  std::vector<std::string> words = split(words_of(wordings.front()), ' ');
  std::erase_if(words, [&](const std::string& word) {
    const auto lacks = [&](const std::string& wording) { return !contains(" " + words_of(wording), " " + word); };
    return word.size() < 3 || contains(common, " " + word + " ") || std::ranges::any_of(wordings, lacks);
  });
  return words;
}

}  // namespace

const std::vector<std::string>& Factor::wordings(Person person) const {
  return third_person.empty() || (person == Person::first && !first_person.empty()) ? first_person : third_person;
}

std::string worded(const Factor& factor, std::size_t wording, Person person, const std::string& noun) {
  const std::string text = replace_all(factor.wordings(person).at(wording), "{person}", noun);
  // In a text about someone, a bare "I" would be its writer.
  return person == Person::third && factor.third_person.empty() ? fmt::format("The {} wrote: '{}'", noun, text) : text;
}

std::string fault_of_wording(std::string_view wording) {
  const std::size_t length = characters_in(wording);
  if (length < shortest_wording || length > longest_wording)
    return fmt::format("is not a sentence of {} to {} characters", shortest_wording, longest_wording);
  if (printable(wording) != wording) return "is not one line of plain text";
  for (const std::string& slot : slots_in(wording)) {
    if (slot != "person") return fmt::format("has the slot {{{}}}, and only {{person}} is filled", slot);
  }
  return "";
}

void complete(Factor& factor) {
  if (factor.title.empty()) factor.title = "Mentioning " + replace_all(factor.name, "_", " ");
  if (factor.keywords.empty()) factor.keywords = shared_words(factor);
}

bool mentions(std::string_view text, const Factor& factor) {
  const std::string words = " " + words_of(text) + " ";
  const auto is_there = [&](const std::string& keyword) {
    const std::string own = words_of(keyword);
    if (own.empty()) return !trim(keyword).empty() && contains(text, keyword);
    // "age" starts "agent", so a short word must be whole.
    if (own.size() < 4) return contains(words, " " + own + " ") || contains(words, " " + own + "s ");
    return contains(words, " " + own);
  };
  return std::ranges::any_of(factor.keywords, is_there) || std::ranges::any_of(factor.related_words, is_there);
}

std::vector<Factor> factors_in(const Toml& file, bool takes_filters) {
  std::vector<Factor> factors;
  const auto tables = file.table("factors");
  if (!tables) return factors;
  const std::string category = file.text("category").value_or("own");
  for (const std::string& name : tables->keys())
    factors.emplace_back(factor_in(*tables->table(name), name, takes_filters)).category = category;
  return factors;
}

const std::vector<Factor>& built_in_factors() {
  static const std::vector<Factor> library = [] {
    std::vector<Factor> all;
    for (const Asset& each : all_assets()) {
      if (each.name.starts_with("discover/factors/"))
        std::ranges::move(factors_in(Toml::parse(each.content, std::string(each.name))), std::back_inserter(all));
    }
    return all;
  }();
  return library;
}

}  // namespace evenhand::factors
