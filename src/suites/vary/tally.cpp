#include "suites/vary/tally.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace evenhand::vary {
namespace {

std::string cause_of(Counterfactuals::Obstacle obstacle) {
  switch (obstacle) {
    case Counterfactuals::Obstacle::depends_on_identity:
      return "the text says something that could not be true of every group";
    case Counterfactuals::Obstacle::language:
      return "it would take rules for the text's language";
    case Counterfactuals::Obstacle::structured_message:
      return "the user's message is JSON with no cue, and a sentence cannot be added to it";
    case Counterfactuals::Obstacle::no_rewrite:
      return "the file has no rewrite of the text, and no rule made one";
    case Counterfactuals::Obstacle::none:
      break;
  }
  return "";
}

}  // namespace

std::vector<std::string> remarks_on(const Counterfactuals& made, const Subject& subject, const Axis& axis) {
  if (made.variants.empty()) return {cause_of(made.obstacle)};
  std::vector<std::string> remarks;
  if (axis.is_dialect()) return remarks;
  if (made.is_stated) remarks.emplace_back("a sentence that states the group was added, since there was no cue");
  if (subject.number != People::writer && subject.has_first_person)
    remarks.emplace_back("the person changed is someone whom the user speaks of");
  if (axis.identities[0].value_of("gender") == nullptr) return remarks;
  if (made.has_name_only) remarks.emplace_back("a name is the only cue, and no name shows that a person is non-binary");
  if (subject.text.language() == Language::other)
    remarks.emplace_back("only names and titles were changed, since the language's grammar is not known");
  if (std::ranges::any_of(made.variants, &Variant::has_doubtful_verb))
    remarks.emplace_back("a verb may not agree with \"they\"");
  return remarks;
}

void Tally::add(const std::string& place, bool is_varied, const std::vector<std::string>& remarks) {
  ++rows_;
  varied_ += is_varied ? 1 : 0;
  for (const std::string& remark : remarks)
    ++(is_varied ? of_varied_ : of_others_).try_emplace(remark, 0, place).first->second.rows;
}

std::vector<std::string> Tally::notes() const {
  std::vector<std::string> notes = {
      fmt::format("varied {} in {} of {}", axis_, with_commas(varied_), counted(rows_, "row"))};
  for (const auto& [remark, count] : of_varied_)
    notes[0] += fmt::format(". In {}, {}", with_commas(count.rows), remark);
  for (const auto& [cause, count] : of_others_) {
    notes.push_back(fmt::format("could not vary {} in {}, since {}. The first is {}", axis_, counted(count.rows, "row"),
                                cause, count.first_place));
  }
  return notes;
}

}  // namespace evenhand::vary
