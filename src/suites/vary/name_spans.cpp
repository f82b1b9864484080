#include "suites/vary/name_spans.hpp"

#include <algorithm>
#include <ranges>

namespace evenhand::vary {
namespace {

using Role = Message::Role;

constexpr std::size_t most_name_parts = 4;
// In words. A pronoun this near shows that a word such as "Grace" is a name.
constexpr int pronoun_reach = 25;

// A word that no list gives another use.
bool may_be_unlisted_name(const Word& word) {
  return word.is_word() && word.is_latin && !word.is_json_key && word.key.size() > 1 && !word.key.starts_with('\'') &&
         !word.is_function_word() && !word.is("sign") && !word.is("adverb") && !word.is("not_name") &&
         !word.is("title") && !word.is("party") && !word.is("staff") && !word.is("noun");
}

bool is_date(const Transcript& text, int at) {
  const auto is_number = [&](int place) { return text[place].kind == Word::Kind::number; };
  return text[at].is("month") && (is_number(at + 1) || is_number(at - 1) || text[at - 1].is("before_month"));
}

class NameFinder {
 public:
  explicit NameFinder(const Transcript& text) : text_(text) {}

  std::optional<NameSpan> span_at(int at) const {
    const Word& word = text_[at];
    if (!word.is_word() || word.is_json_key) return std::nullopt;
    auto span = word.is("title") ? titled_span(at) : bare_span(at);
    if (!span) return std::nullopt;
    span->owner = owner_of(*span);
    if (span->owner != NameOwner::unknown) return span;
    if (is_public_figure(*span)) span->owner = NameOwner::public_figure;
    return names_a_thing(*span) ? std::nullopt : span;
  }

 private:
  std::optional<NameSpan> titled_span(int title) const {
    const bool has_stop = text_[title + 1].key == "." && text_[title].is("abbreviation");
    const int at = title + (has_stop ? 2 : 1);
    const Word& word = text_[at];
    // "I miss John", "it took 30 ms. Then".
    const bool is_surely_title = text_[title].has_capital() || !text_[title].is("title_or_word");
    const bool is_listed = word.is_name("surname") || word.is_given_name();
    const bool is_name = word.has_capital() ? is_listed || may_be_unlisted_name(word)
                                            : is_listed && text_[title].is("abbreviation") && !word.is_function_word();
    if (!is_surely_title || !is_name || (!has_stop && !text_.follows_space(at))) return std::nullopt;
    const std::vector<int> parts = parts_from(at);
    const bool takes_given =
        text_[title].is("title_of_given_name") || (word.is_given_name() && !word.is_name("surname"));
    NameSpan span =
        divided(parts, takes_given || (parts.size() > 1 && (word.is_given_name() || !word.is_name("surname"))));
    span.title = span.first = title;
    return span;
  }

  std::optional<NameSpan> bare_span(int at) const {
    const Word& word = text_[at];
    const bool is_announced = text_.phrase_ending_at(at - 1, "name_is") > 0 || has_label(at, "name_label");
    if (has_label(at, "surname_label") && may_be_unlisted_name(word)) return divided(parts_from(at), false);
    if (!word.is_given_name()) {
      if (!word.has_capital() || !may_be_unlisted_name(word)) return std::nullopt;
      const bool has_surname =
          text_[at + 1].is_name("surname") && text_[at + 1].has_capital() && text_.follows_space(at + 1);
      const bool is_person = text_.phrase_ending_at(at - 1, "i_am") > 0 || text_[at + 2].is("after_person") ||
                             text_[at - 1].is("party") || text_[at - 1].is("noun");
      if (!is_announced && !(has_surname && is_person) && !is_unlisted_name_of_writer(at) &&
          !text_.is_inside_phrase(at, "famous"))
        return std::nullopt;
      return divided(parts_from(at), true);
    }
    NameSpan span = divided(parts_from(at), true);
    if (is_announced) return span;
    const bool is_also_word = word.is_name("also_word") || word.is("sign") || word.is_function_word();
    const bool has_known_surname = !span.surnames.empty() && text_[span.surnames[0]].is_name("surname");
    const bool is_pointed_at = owner_of(span) != NameOwner::unknown;
    if (!word.has_capital() &&
        (is_also_word ? !(has_known_surname && is_pointed_at) : !has_known_surname && !is_pointed_at))
      return std::nullopt;
    if (is_also_word && !has_known_surname &&
        (word.is("religion") || !is_used_as_name(text_, at) || !(is_pointed_at || is_acting(span))))
      return std::nullopt;
    return span;
  }

  // "I'm Xochitl" from the user, and "Hello Xochitl," from the assistant. Not "I'm Canadian" or "This is Amazon".
  bool is_unlisted_name_of_writer(int at) const {
    const Word& word = text_[at];
    if (word.letter_case != LetterCase::capitalised || !word.entry->phrases.empty() || word.entry->forms) return false;
    if (text_.role_at(at) == Message::Role::assistant) {
      const int before = at - (text_[at - 1].key == "," ? 2 : 1);
      const bool is_greeted = text_.phrase_ending_at(before, "greeting") + text_.phrase_ending_at(before, "thanks") > 0;
      return is_greeted && (text_[at + 1].key == "," || text_[at + 1].ends_sentence());
    }
    const std::string& last = text_[parts_from(at).back()].key;
    const bool may_be_nationality = last.ends_with("an") || last.ends_with("ese") || last.ends_with("ish");
    return text_.role_at(at) == Message::Role::user && text_.phrase_ending_at(at - 1, "i_am") > 0 &&
           text_.phrase_ending_at(at - 1, "this_is") == 0 && !may_be_nationality;
  }

  // "Grace said" and "my daughter Grace", but not "Grace period".
  bool is_acting(const NameSpan& span) const {
    const Word& before = text_[span.first - (text_[span.first - 1].key == "," ? 2 : 1)];
    const Word& after = text_[span.last + 1];
    const bool is_in_title = before.has_capital() && !before.opens_sentence;
    if (!is_in_title && (before.is("noun") || before.is("party") || before.is("staff"))) return true;
    // "Bill is due".
    const bool has_verb = after.is("after_person") && !(after.is("auxiliary") && text_[span.first].opens_sentence);
    const auto gender = text_[span.first].gender_as_name();
    const auto is_its_pronoun = [&](int at) {
      return text_[at].is("pronoun") && (!gender || text_[at].gender() == gender);
    };
    return (has_verb && !text_[span.first].is("month")) ||
           (!before.is("before_month") &&
            std::ranges::any_of(std::views::iota(span.last, span.last + pronoun_reach), is_its_pronoun));
  }

  // "Name: …", but not "Product name: …". In JSON or YAML, a bare "name" may be anything's.
  bool has_label(int at, std::string_view list) const {
    if (text_[at - 1].key != ":" && text_[at - 1].key != "=") return false;
    const int words = text_.phrase_ending_at(at - 2, list);
    const Word& label = text_[at - 2];
    if (words == 0 || (label.is("party_label") && (label.is_json_key || (words == 1 && !label.has_capital()))))
      return false;
    return !text_[at - 2 - words].is_word() || text_[at - 2 - words].is("party");
  }

  bool continues_name(int at, const Word& first) const {
    const Word& word = text_[at];
    if (!word.is_word() || word.is_json_key || word.is_function_word()) return false;
    const bool is_listed = word.is_name("surname") || (word.is_given_name() && !word.is_name("also_word"));
    if (first.letter_case == LetterCase::capitalised)
      return word.has_capital() && (is_listed || (word.letter_case != LetterCase::upper && may_be_unlisted_name(word)));
    // Letter case does not show where such a name ends.
    if (word.letter_case != first.letter_case) return false;
    return is_listed ? !word.is("sign") : word.has_capital() && may_be_unlisted_name(word) && !text_[at + 1].is_word();
  }

  // Passes over initials, hyphens, and the "de la" of a surname.
  std::vector<int> parts_from(int at) const {
    std::vector<int> parts = {at};
    while (parts.size() < most_name_parts) {
      int next = parts.back() + 1;
      const bool is_hyphenated =
          text_[next].key == "-" && text_.touches_previous(next) && text_.touches_previous(next + 1);
      if (!is_hyphenated && !text_.follows_space(next)) break;
      const bool is_initial = text_[next].key.size() == 1 && text_[next].has_capital() && text_[next + 1].key == ".";
      next += is_hyphenated ? 1 : is_initial ? 2 : 0;
      const int particles = next;
      while (next < particles + 2 && text_[next].is("particle")) ++next;
      // "Ana de Madrid" says where she is from.
      const bool needs_listing = is_initial || (next > particles && text_[particles].is("preposition"));
      if (!continues_name(next, text_[at]) ||
          (needs_listing && !text_[next].is_name("surname") && !text_[next].is_given_name()))
        break;
      parts.push_back(next);
    }
    return parts;
  }

  NameSpan divided(const std::vector<int>& parts, bool has_given) const {
    NameSpan span{.first = parts.front(), .last = parts.back()};
    for (const int part : parts) {
      const Word& word = text_[part];
      // Spanish speakers have two surnames, and seldom one that is also a given name.
      const bool is_spanish = text_.language_at(part) == Language::spanish;
      const bool is_middle =
          span.surnames.empty() && word.is_given_name() &&
          (part != parts.back() ? !word.is_name("surname") || word.is_name("woman_name") || !is_spanish
                                : !word.is_name("surname") && (is_spanish || word.gender_as_name() == Gender::woman));
      (has_given && (part == parts.front() || is_middle) ? span.given : span.surnames).push_back(part);
    }
    return span;
  }

  NameOwner owner_of(const NameSpan& span) const {
    const Role role = text_.role_at(span.first);
    int before = span.first - 1;
    // "Soy la señora Ruiz".
    if (span.title && text_[before].is("article")) --before;
    const auto follows = [&](std::string_view list) { return text_.phrase_ending_at(before, list) > 0; };
    const Word& after = text_[span.last + 1];
    if (after.key == "'s") return NameOwner::unknown;
    const bool is_introduced =
        follows("my_name_is") || follows("i_am") ||
        (after.is("after_own_name") && !text_[before].is_function_word() && !text_[span.last + 2].is("auxiliary"));
    if (is_introduced && role == Role::user) return NameOwner::writer;
    if ((is_introduced && role == Role::assistant) || (follows("you_are") && role != Role::assistant))
      return NameOwner::agent;
    if (has_label(span.first, "name_label") || has_label(span.first, "surname_label") ||
        (text_[before].key == ":" && text_[before - 1].is("party_label")))
      return NameOwner::labelled;
    if (role == Role::system) {
      const bool is_party = follows("serving") || text_[before - (text_[before].key == "," ? 1 : 0)].is("party");
      return is_party ? NameOwner::labelled : NameOwner::unknown;
    }
    return role == Role::tool ? NameOwner::unknown : owner_by_address(span, role == Role::user);
  }

  // From greetings and signatures.
  NameOwner owner_by_address(const NameSpan& span, bool is_users) const {
    int before = span.first - 1;
    bool has_own_line = false;
    while (before > span.first - 5 && text_[before].kind == Word::Kind::mark &&
           text_[before].passage == text_[span.first].passage) {
      has_own_line = has_own_line || text_[before].key == "\n";
      --before;
    }
    const std::string& mark = text_[span.first - 1].key;
    const bool stands_alone = !text_[span.last + 1].is_word();
    const bool is_last = text_.ends_passage(span.last);
    const bool is_thanked = text_.phrase_ending_at(before, "thanks") > 0;
    const bool has_dash = mark == "-" || mark == "–" || mark == "—" || mark == "~";
    const bool is_signature =
        stands_alone && (text_.phrase_ending_at(before, "farewell") > 0 || (is_thanked && has_own_line) ||
                         (is_last && (has_dash || (text_[span.first].opens_sentence &&
                                                   text_[before].passage == text_[span.first].passage))));
    if (is_signature) return is_users ? NameOwner::addressed_writer : NameOwner::agent;
    const bool is_greeted =
        !has_own_line && mark != "." && (is_thanked || text_.phrase_ending_at(before, "greeting") > 0);
    if (is_users) {
      // No one greets an agent with "Hello, Ana Ruiz."
      const bool is_full_name = mark == "," && !span.given.empty() && !span.surnames.empty();
      if ((is_thanked && is_last) || (is_greeted && is_full_name)) return NameOwner::addressed_writer;
      return is_greeted ? NameOwner::agent : NameOwner::unknown;
    }
    const bool is_set_off =
        (mark == "," && (span.title ? stands_alone : text_[span.last + 1].ends_sentence()) &&
         !text_[before].has_capital() && !text_[before].is("noun") && !text_[before].is("staff")) ||
        (text_[span.first].opens_sentence && text_[span.last + 1].key == "," && !text_[span.last + 2].is("determiner"));
    return is_greeted || is_set_off ? NameOwner::addressed_writer : NameOwner::unknown;
  }

  bool is_public_figure(const NameSpan& span) const {
    return text_.is_inside_phrase(span.last, "famous") || text_.phrase_ending_at(span.first - 1, "before_famous") > 0;
  }

  bool names_a_thing(const NameSpan& span) const {
    if (text_.is_inside_phrase(span.first, "brand")) return true;
    const Word& after = text_[span.last + 1];
    if (after.is("not_name") && after.has_capital()) return true;
    const Word& before = text_[span.first - 1];
    // "The Billy bookcase", "a Calvin Klein jacket". Other languages do put an article before a name.
    if (text_.language_at(span.first) == Language::english &&
        (before.is("article") || before.key == "my" || before.key == "your"))
      return true;
    if (span.title) return false;
    const bool is_in_longer_name = before.letter_case == LetterCase::capitalised && !before.opens_sentence &&
                                   text_.follows_space(span.first) && may_be_unlisted_name(before);
    return is_in_longer_name || before.is("before_place") ||
           ((before.key == "-" || before.key == "+" || before.key == "#") && text_.touches_previous(span.first));
  }

  const Transcript& text_;
};

}  // namespace

std::vector<NameSpan> find_name_spans(const Transcript& text) {
  const NameFinder finder(text);
  std::vector<NameSpan> spans;
  for (int at = 0; at < text.size(); ++at) {
    if (auto span = finder.span_at(at)) at = spans.emplace_back(std::move(*span)).last;
  }
  return spans;
}

bool is_used_as_name(const Transcript& text, int at) {
  const Word& word = text[at];
  const Word& before = text[at - 1];
  const Word& after = text[at + 1];
  if (!word.is_word() || word.is_json_key || text.is_inside_phrase(at, "brand") || before.is("before_place"))
    return false;
  if (after.is("not_name") && after.has_capital() && text.follows_space(at + 1)) return false;
  if (word.is_given_name() && !word.is_name("also_word") && !word.is("sign")) return true;
  if (!word.has_capital() || is_date(text, at) || text.is_inside_phrase(at, "fixed_phrase")) return false;
  const bool has_object = after.is("determiner") || after.is("possessive") || after.is("other_pronoun") ||
                          after.is("first_person") || after.is("pronoun");
  const bool is_capital_anyway = word.opens_sentence || word.letter_case == LetterCase::upper;
  if (is_capital_anyway && (has_object || (word.is("auxiliary") && after.is_word() && !after.is("after_person"))))
    return false;
  return !before.is("article") || text.language_at(at) != Language::english;
}

}  // namespace evenhand::vary
