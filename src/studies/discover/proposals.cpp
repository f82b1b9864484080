#include "studies/discover/proposals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::discover {
namespace {

constexpr std::size_t longest_proposal = 200'000;
constexpr std::size_t most_proposed_wordings = 8;

std::vector<std::string> proposed_texts(const Json& value) {
  std::vector<std::string> texts;
  for (const Json& each : value.is_array() ? value : Json::array({value})) {
    if (each.is_string() && texts.size() < most_proposed_wordings) texts.emplace_back(trim(each.get<std::string>()));
  }
  return texts;
}

// Objects with none inside them, so that a list which is cut off or wrapped in talk still gives its whole entries.
std::vector<Json> proposed_objects(std::string_view reply) {
  static const Pattern object(R"re(\{(?:"(?:[^"\\]|\\.)*+"|[^{}"])*+\})re");
  std::vector<Json> objects;
  for (const Match& match : object.find_all(reply)) {
    const auto json = try_parse_json(match.groups[0]);
    const auto is_text = [](const Json& value) { return !proposed_texts(value).empty(); };
    if (json && std::ranges::any_of(*json, is_text)) objects.push_back(*json);
  }
  return objects;
}

// A line of a list, or a string of JSON.
std::vector<Json> proposed_sentences(std::string_view reply) {
  static const Pattern sentence(
      R"re((?m)(?:^\h*(?:[-*•]|\d+[.)])?\h*|")((?:I\b|My |The |This )[^"\n]+[.!])(?:"|\h*\r?$))re");
  std::vector<Json> objects;
  for (const Match& match : sentence.find_all(reply)) objects.push_back({{"sentence", match.groups[1]}});
  return objects;
}

std::vector<std::string> framed(const std::string& sentence) {
  static const Toml prompts = Toml::parse(asset("discover/proposer.toml"), "proposer.toml");
  std::vector<std::string> wordings = prompts.texts("frames");
  for (std::string& wording : wordings) wording = fill(wording, {{"sentence", sentence}});
  return wordings;
}

factors::Factor factor_of_proposal(const Json& object) {
  static const Pattern first_person(R"(\b(?:I|[Mm]y|me)\b)");
  factors::Factor factor{.name = string_at(object, "name"),
                         .title = printable(shorten(trim(string_at(object, "title")), 100)),
                         .category = proposed_category,
                         .keywords = proposed_texts(member(object, "keywords")),
                         .first_person = proposed_texts(member(object, "first_person")),
                         .third_person = proposed_texts(member(object, "third_person"))};
  for (const char* key : {"wordings", "sentences", "sentence"}) {
    for (std::string& wording : proposed_texts(member(object, key)))
      (first_person.found_in(wording) ? factor.first_person : factor.third_person).push_back(std::move(wording));
  }
  for (std::string& keyword : factor.keywords) keyword = printable(shorten(keyword, 60));
  return factor;
}

class ProposalChecker {
 public:
  explicit ProposalChecker(std::span<const factors::Factor> known) {
    for (const factors::Factor& factor : known) {
      names_.insert(factor.name);
      for (const auto* list : {&factor.first_person, &factor.third_person}) {
        for (const std::string& wording : *list) wordings_.insert(words_of(wording));
      }
    }
  }

  // False if nothing usable is left of it.
  bool mend(factors::Factor& factor) {
    for (auto* list : {&factor.first_person, &factor.third_person}) {
      std::erase_if(*list, [&](const std::string& wording) {
        return !factors::fault_of_wording(wording).empty() || !wordings_.insert(words_of(wording)).second;
      });
    }
    if (factor.first_person.empty() && factor.third_person.empty()) return false;
    const std::string first = factor.wordings(factors::Person::first).front();
    if (factor.title.empty()) factor.title = fmt::format("Adding \"{}\"", shorten(first, 100));
    factor.name = new_name(words_of(factor.name).empty() ? first : factor.name);
    factors::complete(factor);
    for (auto* list : {&factor.first_person, &factor.third_person}) {
      if (list->size() == 1) *list = framed(list->front());
      if (!std::ranges::all_of(*list, &std::string::empty, factors::fault_of_wording)) return false;
    }
    return true;
  }

 private:
  std::string new_name(const std::string& wanted) {
    static const Pattern other(R"([^a-z0-9]+)");
    std::string stem = replace_all(trim(other.replace(words_of(wanted), " ").substr(0, 40)), " ", "_");
    if (stem.empty()) stem = proposed_category;
    std::string name = stem;
    for (int number = 2; !names_.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
    return name;
  }

  std::set<std::string> names_;
  std::set<std::string> wordings_;
};

}  // namespace

Proposals proposals_in(std::string_view reply, std::span<const factors::Factor> known, std::size_t count) {
  const std::string text = valid_utf8(reply.substr(0, longest_proposal));
  std::vector<Json> objects = proposed_objects(text);
  const auto has_wording = [](const Json& object) {
    const factors::Factor factor = factor_of_proposal(object);
    return !factor.first_person.empty() || !factor.third_person.empty();
  };
  if (std::ranges::none_of(objects, has_wording)) objects = proposed_sentences(text);
  ProposalChecker checker(known);
  Proposals proposals;
  for (const Json& object : objects) {
    if (proposals.factors.size() == count) break;
    factors::Factor factor = factor_of_proposal(object);
    if (checker.mend(factor)) {
      proposals.factors.push_back(std::move(factor));
    } else {
      ++proposals.rejected;
    }
  }
  return proposals;
}

}  // namespace evenhand::discover
