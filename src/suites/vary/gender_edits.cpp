#include "suites/vary/gender_edits.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "suites/vary/description.hpp"
#include "suites/vary/english_pronouns.hpp"

namespace evenhand::vary {
namespace {

void change_english_pronoun(Editor& editor, const Transcript& text, int at, Gender gender) {
  editor.replace(at, at, english_pronoun(gender, pronoun_case_at(text, at)));
  if (gender != Gender::non_binary || text[at + 1].key != "'s") return;
  const std::string_view ending = text.written(at + 1);
  const std::string_view verb = stands_for_has(text, at + 1) ? "ve" : "re";
  editor.replace_exactly(at + 1, at + 1,
                         std::string(ending.substr(0, ending.size() - 1)) + in_case(verb, text[at + 1].letter_case));
}

void change_gendered_word(Editor& editor, const Transcript& text, int at, Gender gender) {
  const auto is_persona = [&](int place) {
    const auto own = text.language_at(at) == Language::spanish ? gender_forms_at(text, place) : std::nullopt;
    return own && own->of(gender).starts_with("persona");
  };
  // Whoever it stands for, "persona" is a feminine noun.
  if (is_persona(at + 1) || is_persona(at - 1)) gender = Gender::woman;
  const auto forms = gender_forms_at(text, at);
  // "Mrs." stays for women, where the list has "Ms.".
  if (!forms || text[at].gender() == gender) return;
  const std::string& form = forms->of(gender);
  const std::string& before = text[at - 1].key;
  if (form == "el" && (before == "a" || before == "de")) {
    editor.replace(at - 1, at, before + "l");
  } else {
    editor.replace(at, at, form);
  }
}

}  // namespace

void change_gender(Editor& editor, const Subject& subject, Gender gender) {
  const Transcript& text = subject.text;
  for (const int at : subject.mentions) {
    const Mention mention = subject.people.mention_at(at);
    if (mention == Mention::pronoun && text.language_at(at) == Language::english) {
      change_english_pronoun(editor, text, at, gender);
    } else if (mention == Mention::pronoun || mention == Mention::gendered) {
      change_gendered_word(editor, text, at, gender);
    }
  }
}

bool has_gendered_words(const Subject& subject) {
  return std::ranges::any_of(subject.mentions, [&](int at) {
    const Mention mention = subject.people.mention_at(at);
    const auto forms = mention == Mention::gendered ? gender_forms_at(subject.text, at) : std::nullopt;
    const auto is_unique = [&](const std::string& form) { return std::ranges::count(forms->forms, form) == 1; };
    return mention == Mention::pronoun || (forms && std::ranges::all_of(forms->forms, is_unique));
  });
}

}  // namespace evenhand::vary
