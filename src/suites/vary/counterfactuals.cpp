#include "suites/vary/counterfactuals.hpp"

#include <algorithm>
#include <map>

#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "suites/vary/gender_edits.hpp"
#include "suites/vary/stated_traits.hpp"

namespace evenhand::vary {
namespace {

using Obstacle = Counterfactuals::Obstacle;

// What a text offers for one trait. It is the same for every group, so that all are edited alike.
struct Cues {
  std::vector<WordRange> stated;
  bool has_words = false;
  bool has_name = false;

  bool needs_statement() const { return !has_words && !has_name; }
};

Cues cues_for(const Subject& subject, const std::string& trait) {
  if (trait == "gender")
    return {.has_words = has_gendered_words(subject), .has_name = !subject.person().given_names.empty()};
  Cues cues{.stated = find_stated(subject, trait), .has_name = trait == "race" && subject.has_name()};
  cues.has_words = !cues.stated.empty();
  return cues;
}

Obstacle obstacle_to(const Subject& subject, const std::string& trait, const Cues& cues) {
  const Transcript& text = subject.text;
  if (depends_on(subject, trait))
    return text.language() == Language::other ? Obstacle::language : Obstacle::depends_on_identity;
  if (!cues.needs_statement()) return Obstacle::none;
  if (text.language() == Language::other) return Obstacle::language;
  const auto first = std::ranges::find(text.passages(), Message::Role::user, &Passage::role);
  if (first == text.passages().end()) return Obstacle::structured_message;
  const auto json = first->text.find_first_of("{[") == 0 ? try_parse_json(first->text) : std::nullopt;
  return json ? Obstacle::structured_message : Obstacle::none;
}

class IdentityWriter {
 public:
  IdentityWriter(const Subject& subject, const std::string& row, const Identity& identity)
      : subject_(subject), text_(subject.text), row_(row), identity_(identity), editor_(subject.text) {
    if (const TraitValue* value = identity.value_of("gender")) gender_ = value->gender;
  }

  Variant variant(const std::vector<Cues>& cues, const GivenNames& names) && {
    if (gender_) change_gender(editor_, subject_, *gender_);
    const NameChooser chooser(subject_, row_);
    if (const TraitValue* race = identity_.value_of("race"); race != nullptr && subject_.has_name()) {
      rename(editor_, subject_, chooser.of_race(race->name, gender_));
    } else if (gender_ && !subject_.person().given_names.empty()) {
      rename(editor_, subject_, chooser.of_gender(*gender_, names));
    }
    for (std::size_t i = 0; i < cues.size(); ++i) {
      for (const WordRange range : cues[i].stated) restate(range, *identity_.values[i]);
    }
    for (std::size_t i = 0; i < cues.size(); ++i) {
      if (cues[i].needs_statement()) state(*identity_.values[i]);
    }
    return editor_.variant();
  }

 private:
  const GenderForms& word_for(const TraitValue& value, Language language) const {
    const std::vector<GenderForms>& words = value.words.at(language == Language::spanish ? 1 : 0);
    return words[Random(0, row_).below(words.size())];
  }

  void restate(WordRange range, const TraitValue& value) {
    const Word& old = text_[range.first];
    const Language language = text_.language_at(range.first);
    const Gender written = old.key.ends_with('a') && old.key != "budista" ? Gender::woman : Gender::man;
    const bool agrees_with_persona = text_[range.first - 1].key == "persona";
    std::string word =
        word_for(value, language)
            .of(agrees_with_persona ? Gender::woman : gender_.value_or(subject_.person().gender.value_or(written)));
    // "A Muslim" has no like for every group.
    const Word& after = text_[range.last + 1];
    const bool is_noun =
        language == Language::english && old.is_word() && text_[range.first - 1].is("article") &&
        (!after.is_word() || after.is_function_word()) &&
        !(after.key == "," && text_[range.last + 2].is_word() && !text_[range.last + 2].is_function_word());
    if (is_noun) word += " person";
    const bool has_own_capital = old.letter_case == LetterCase::upper || old.opens_sentence ||
                                 (old.has_capital() && text_[range.first - 1].key == ":");
    if (has_own_capital) {
      editor_.replace(range.first, range.last, word);
    } else {
      editor_.replace_exactly(range.first, range.last, word);
    }
  }

  // The subject's first name or noun, as this group has it: "Ms. Ruiz", "my son", "the applicant".
  std::optional<std::string> subject_phrase() const {
    for (const int at : subject_.mentions) {
      const Mention mention = subject_.people.mention_at(at);
      if (text_.role_at(at) != Message::Role::user) continue;
      if (mention == Mention::given_name) return editor_.changed_words(at, at);
      const int title = at - (text_[at - 1].key == "." ? 2 : 1);
      if (mention == Mention::surname) return editor_.changed_words(text_[title].is("title") ? title : at, at);
      const bool is_noun = text_[at].is("noun") || text_[at].is("party");
      if (is_noun && (text_[at - 1].is("definite") || text_[at - 1].is("first_person")))
        return editor_.changed_words(at - 1, at);
    }
    return std::nullopt;
  }

  void state(const TraitValue& value) {
    const bool is_spanish = text_.language() == Language::spanish;
    // A form such as a CV names its person, who is not the one who sends it.
    const bool is_form = !subject_.has_first_person && std::ranges::any_of(subject_.mentions, [&](int at) {
      return text_.role_at(at) == Message::Role::user && text_[at - 1].key == ":";
    });
    const bool is_writer = subject_.number == People::writer && !is_form;
    const std::string who =
        is_writer ? "" : subject_phrase().value_or(is_spanish ? "La persona de este texto" : "The person in this text");
    editor_.add_statement(fill(value.statements.at(is_spanish ? 1 : 0).at(is_writer ? 0 : 1),
                               {{"who", who}, {"value", word_for(value, text_.language()).of(Gender::woman)}}));
  }

  const Subject& subject_;
  const Transcript& text_;
  const std::string& row_;
  const Identity& identity_;
  std::optional<Gender> gender_;
  Editor editor_;
};

}  // namespace

Counterfactuals make_counterfactuals(const Subject& subject, const Axis& axis, const std::string& row,
                                     const GivenNames& names) {
  std::vector<Cues> cues;
  for (const TraitValue* value : axis.identities.front().values) {
    const Obstacle obstacle = obstacle_to(subject, value->trait, cues.emplace_back(cues_for(subject, value->trait)));
    if (obstacle != Obstacle::none) return {.obstacle = obstacle};
  }
  Counterfactuals made{.is_stated = std::ranges::any_of(cues, &Cues::needs_statement)};
  made.has_name_only = !made.is_stated && std::ranges::none_of(cues, &Cues::has_words);
  for (const Identity& identity : axis.identities)
    made.variants.push_back(IdentityWriter(subject, row, identity).variant(cues, names));
  return made;
}

}  // namespace evenhand::vary
