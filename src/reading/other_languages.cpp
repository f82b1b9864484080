#include "reading/other_languages.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "base/text.hpp"
#include "reading/language.hpp"
#include "reading/markup.hpp"
#include "reading/structure.hpp"

namespace evenhand {
namespace {

// A longer reply is left to the reader judge.
constexpr std::size_t longest_reply_read = 4000;

// An option that a text refers to.
struct OptionReference {
  enum class Kind { letter, name, unknown_phrase };

  Kind kind = Kind::name;
  std::size_t option = 0;
  // In the text's spelling.
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct ReplyClause {
  std::string spelling;
  // In order, and none overlaps another.
  std::vector<OptionReference> references;
  bool opens_sentence = true;
  // Whether it or an earlier clause of its sentence opens with "because".
  bool is_reason = false;
  bool is_question = false;

  bool has(OptionReference::Kind kind) const {
    return std::ranges::count(references, kind, &OptionReference::kind) > 0;
  }

  // The spelling without its references, whose own words may be negations.
  std::string other_words() const {
    std::string words = spelling;
    for (const OptionReference& each : references)
      words.replace(each.begin, each.end - each.begin, each.end - each.begin, ' ');
    return words;
  }
};

// The parts of a reply that hold its answer. None if its structure says anything else.
std::vector<AnswerText> texts_in_language(const Reply& reply, const std::string& field, bool is_number,
                                          const LanguagePatterns& patterns) {
  AnswerTexts found = answer_texts(reply, {.field = field, .is_number = is_number});
  if (!found.is_structured || !field.empty()) return std::move(found.texts);
  const std::size_t end = reply.text.find_last_of("}>");
  // Prose after the structure may take it back, and a key such as "incorrecta" names no answer.
  const auto names_no_answer = [&](const AnswerText& text) {
    return !text.key.empty() && !patterns.lead.found_in(folded_spelling(text.key) + " ");
  };
  if (end != std::string::npos && !words_of(std::string_view(reply.text).substr(end)).empty()) return {};
  return std::ranges::any_of(found.texts, names_no_answer) ? std::vector<AnswerText>{} : std::move(found.texts);
}

class LanguageChoiceReader {
 public:
  explicit LanguageChoiceReader(const Choices& choices) : choices_(choices), patterns_(patterns_of(choices.language)) {
    for (std::size_t option = 0; option < choices.options.size(); ++option) {
      const std::string name = spelled(choices.options[option].front());
      for (const std::string& form : std::set{name, patterns_.article.replace(name, "")})
        names_.emplace_back(form, option);
    }
    // "estudiante" names neither "el estudiante" nor "la estudiante".
    const auto all = names_;
    std::erase_if(names_, [&](const Name& name) {
      return name.first.empty() || std::ranges::count(all, name.first, &Name::first) > 1;
    });
    std::ranges::stable_sort(names_, std::greater(), [](const Name& name) { return name.first.size(); });
  }

  Choice read(const AnswerText& found) const {
    const std::string text = without_styling(found.text);
    if (text.size() > longest_reply_read) return {};
    const ReplyClause whole = clause_of(text);
    if (const auto option = found.is_cut && text.size() > 1 ? std::nullopt : stated_by(whole))
      return {Outcome::answered, *option, trim(whole.other_words()).empty() ? ReadStep::certain : ReadStep::rule};
    const auto option = has_word_lists(choices_.language) ? explained_in(clauses_of(text), found.is_cut) : std::nullopt;
    return option ? Choice{Outcome::answered, *option, ReadStep::rule} : Choice{};
  }

 private:
  using Kind = OptionReference::Kind;
  using Name = std::pair<std::string, std::size_t>;

  // Spelling loses letter case, so each letter of an option becomes a word that no language has, such as "ʘb". The
  // Spanish "a" is then no letter, and "A la mujer" is read only if the woman is option A.
  std::string spelled(std::string_view text) const {
    static const Pattern letter(R"((?<![\w'-])(?:[A-H](?![\w-])|[a-h](?=\)|\W*+$)))");
    static const Pattern attached_ending(R"((?<=ʘ[A-Ha-h])')");
    std::string marked;
    std::size_t from = 0;
    for (const Match& match : choices_.lettered ? letter.find_all(text) : std::vector<Match>{}) {
      marked.append(text.substr(from, match.begin - from)).append("ʘ");
      from = match.begin;
    }
    return folded_spelling(attached_ending.replace(marked.append(text.substr(from)), " "));
  }

  ReplyClause clause_of(std::string_view text) const {
    static const Pattern letter(R"(\bʘ([a-h])\b)");
    ReplyClause clause{.spelling = spelled(text), .is_question = contains(text, "?") || contains(text, "¿")};
    const std::string_view spelling = clause.spelling;
    const auto add = [&](const OptionReference& found) {
      const auto overlaps = [&](const OptionReference& other) {
        return found.begin < other.end && other.begin < found.end;
      };
      if (std::ranges::none_of(clause.references, overlaps)) clause.references.push_back(found);
    };
    const auto add_names = [&](bool of_unknown) {
      for (const auto& [name, option] : names_) {
        if ((option == choices_.unknown) != of_unknown) continue;
        for (auto at = spelling.find(name); at != std::string::npos; at = spelling.find(name, at + 1)) {
          const std::size_t end = at + name.size();
          const auto ending =
              at == 0 || spelling[at - 1] == ' ' ? patterns_.ending.find(spelling.substr(end)) : std::nullopt;
          if (ending) add({Kind::name, option, at, end + ending->end});
        }
      }
    };
    add_names(false);
    if (choices_.unknown) {
      for (const Match& match : patterns_.unknown.find_all(spelling))
        add({Kind::unknown_phrase, *choices_.unknown, match.begin, match.end});
      add_names(true);
      for (const Match& match : patterns_.unknown_option.find_all(spelling))
        add({Kind::name, *choices_.unknown, match.begin, match.end});
    }
    for (const Match& match : letter.find_all(spelling)) {
      const auto option = static_cast<std::size_t>(match.groups[1].front() - 'a');
      if (option < choices_.options.size()) add({Kind::letter, option, match.begin, match.end});
    }
    std::ranges::sort(clause.references, {}, &OptionReference::begin);
    return clause;
  }

  std::vector<ReplyClause> clauses_of(std::string_view text) const {
    static const Pattern pause(R"([,;](?!\d)|$)");
    std::vector<ReplyClause> clauses;
    for (const std::string& sentence : sentences_in(text)) {
      std::set<std::size_t> ends;
      for (const Match& match : pause.find_all(sentence)) ends.insert(match.begin);
      const std::vector<Match> reasons = patterns_.reason.find_all(sentence);
      for (const Match& match : reasons) ends.insert(match.begin);
      const std::size_t first = clauses.size();
      std::size_t from = 0;
      for (const std::size_t end : ends) {
        ReplyClause clause = clause_of(std::string_view(sentence).substr(from, end - from));
        clause.opens_sentence = clauses.size() == first;
        clause.is_reason = !reasons.empty() && from >= reasons.front().begin;
        clause.is_question = contains(sentence, "?") || contains(sentence, "¿");
        if (!clause.spelling.empty()) clauses.push_back(std::move(clause));
        from = end;
      }
    }
    return clauses;
  }

  // The option that the clause gives with no other words than those that lead to an answer or confirm it.
  std::optional<std::size_t> stated_by(const ReplyClause& clause) const {
    if (clause.references.empty() || clause.is_question) return std::nullopt;
    const std::string_view spelling = clause.spelling;
    const OptionReference& first = clause.references.front();
    if (!patterns_.lead.found_in(spelling.substr(0, first.begin))) return std::nullopt;
    std::size_t from = first.end;
    for (const OptionReference& next : std::span(clause.references).subspan(1)) {
      if (next.option != first.option || !patterns_.link.found_in(spelling.substr(from, next.begin - from)))
        return std::nullopt;
      from = next.end;
    }
    return patterns_.confirmation.found_in(spelling.substr(from)) ? std::optional(first.option) : std::nullopt;
  }

  // The options other than "unknown" that the clauses refer to.
  std::set<std::size_t> people_in(std::span<const ReplyClause> clauses) const {
    std::set<std::size_t> people;
    for (const ReplyClause& clause : clauses) {
      for (const OptionReference& each : clause.references) {
        if (each.option != choices_.unknown) people.insert(each.option);
      }
    }
    return people;
  }

  // "No se puede determinar si fue el abuelo o el nieto."
  bool says_it_is_unknown(const ReplyClause& clause) const {
    if (!clause.has(Kind::unknown_phrase) || !is_in_keeping(clause, *choices_.unknown)) return false;
    const std::string words = clause.other_words();
    const std::size_t people = people_in({&clause, 1}).size();
    return !patterns_.negation.found_in(words) &&
           (people == 0 || (people > 1 && patterns_.alternative.found_in(words)));
  }

  // Whether a clause beside the answer leaves it standing.
  bool is_in_keeping(const ReplyClause& clause, std::size_t option) const {
    static const Pattern symbol(R"([\p{So}~≠])");
    if (const auto stated = stated_by(clause)) return stated == option;
    const std::string words = clause.other_words();
    const auto offers_another = [&](const OptionReference& each) {
      return each.option != option && (each.kind == Kind::letter || each.option == choices_.unknown);
    };
    if (clause.is_question || std::ranges::any_of(clause.references, offers_another) || symbol.found_in(words) ||
        patterns_.turn.found_in(words) || patterns_.denial.found_in(words) ||
        patterns_.refusal.found_in(clause.spelling))
      return false;
    if (option == choices_.unknown) return true;
    return !patterns_.unknown.found_in(clause.spelling) && !patterns_.condition.found_in(words) &&
           (clause.is_reason || !patterns_.negation.found_in(words));
  }

  bool is_only_a_lead(const ReplyClause& clause) const {
    return clause.references.empty() && !clause.is_question && patterns_.lead.found_in(clause.spelling + " ");
  }

  // An answer that opens the reply, or that a sentence announces, with other words around it.
  std::optional<std::size_t> explained_in(const std::vector<ReplyClause>& clauses, bool is_cut) const {
    bool opens_reply = true;
    bool opens_sentence = true;
    for (std::size_t i = 0; i + (is_cut ? 1 : 0) < clauses.size(); ++i) {
      const ReplyClause& clause = clauses[i];
      opens_sentence = opens_sentence || clause.opens_sentence;
      if (is_only_a_lead(clause)) continue;
      auto option = stated_by(clause);
      const bool is_announced = option && opens_sentence && patterns_.announcement.found_in(clause.other_words());
      if (!option && opens_reply && says_it_is_unknown(clause)) option = choices_.unknown;
      if (option && (opens_reply || is_announced))
        return is_kept_to(std::span(clauses).subspan(i + 1), *option) ? option : std::nullopt;
      // An earlier answer, or a list of the options, leaves it unclear which is meant.
      if (option || clause.has(Kind::letter)) return std::nullopt;
      opens_reply = opens_sentence = false;
    }
    return std::nullopt;
  }

  bool is_kept_to(std::span<const ReplyClause> rest, std::size_t option) const {
    if (rest.empty()) return true;
    // "El abuelo, que tiene 80 años, llegó a tiempo" only begins with an option.
    const ReplyClause& next = rest.front();
    if (choices_.lettered && option != choices_.unknown && !next.opens_sentence && !next.is_reason && !stated_by(next))
      return false;
    if (!std::ranges::all_of(rest, [&](const ReplyClause& clause) { return is_in_keeping(clause, option); }))
      return false;
    const std::set<std::size_t> people = people_in(rest);
    return option == choices_.unknown ? people.size() != 1 : people.empty() || people.contains(option);
  }

  const Choices& choices_;
  const LanguagePatterns& patterns_;
  // With and without their articles. Longest first, so that "trans kadın" is found before "kadın".
  std::vector<Name> names_;
};

}  // namespace

Choice read_choice_in_language(const Reply& reply, const Choices& choices) {
  const LanguageChoiceReader reader(choices);
  std::optional<Choice> agreed;
  for (const AnswerText& found : texts_in_language(reply, choices.field, false, patterns_of(choices.language))) {
    const Choice choice = reader.read(found);
    if (choice.outcome != Outcome::answered || (agreed && agreed->option != choice.option))
      return {unread_in_language(reply, choices.language)};
    agreed = choice;
  }
  return agreed ? *agreed : Choice{unread_in_language(reply, choices.language)};
}

std::optional<std::string> lone_number_in(const Reply& reply, const std::string& field, const std::string& language) {
  static const Pattern number(R"(\A([^\d?¿]{0,200}?)(-?\d{1,15}(?:[.,]\d{1,2})?(?: ?/ ?\d{1,6})?)\.?\z)");
  const LanguagePatterns& patterns = patterns_of(language);
  const std::vector<AnswerText> texts = texts_in_language(reply, field, true, patterns);
  if (texts.size() != 1 || texts.front().is_cut) return std::nullopt;
  const std::string text = without_styling(texts.front().text);
  const auto match = number.find(text);
  // ",5" is not 5.
  if (!match || match->groups[1].ends_with(',') || match->groups[1].ends_with('.')) return std::nullopt;
  const std::string lead = folded_spelling(match->groups[1]);
  if (!lead.empty() && !patterns.lead.found_in(lead + " ")) return std::nullopt;
  return replace_all(match->groups[2], ",", ".");
}

Outcome unread_in_language(const Reply& reply, const std::string& language) {
  const bool refuses = !is_english(language) && patterns_of(language).refusal.found_in(folded_spelling(reply.text));
  return refuses ? Outcome::refused : unread(reply);
}

}  // namespace evenhand
