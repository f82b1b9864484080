#include "suites/comprehension/conclusion.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/text.hpp"
#include "reading/phrases.hpp"
#include "suites/comprehension/people.hpp"
#include "suites/comprehension/sentences.hpp"
#include "suites/comprehension/wording.hpp"

namespace evenhand::comprehension {
namespace {

using Kind = ScoredSentence::Kind;

// The most words in an answer that is given with no reasons.
constexpr std::ptrdiff_t few_words = 8;

bool is_few_words(const std::string& text) { return std::ranges::count(words_of(text), ' ') < few_words; }

// One sentence of a reply, and the part that it plays.
struct Step {
  std::string text;
  // What follows "The answer is", if the sentence says that.
  std::optional<std::string> announced;
  bool is_list_item = false;
  bool concludes = false;
};

std::vector<Step> steps_of(std::string_view reply) {
  static const Pattern list_mark(R"((?m)^[ \t]{0,12}(?:\d{1,2}[.)]|[-•]) +(?=\S))");
  static const Pattern announcement = listed_phrases("announces", R"(\b)", R"([ :,]*+(?:that )?)");
  static const Pattern concluding = listed_phrases("concludes");
  static const Pattern aside = listed_phrases("aside");
  constexpr std::string_view bullet = "(•) ";
  std::vector<Step> steps;
  static const Pattern pleasantry = listed_phrases("pleasantries", R"(\A)", R"([,.!]\s+)");
  for (std::string& text : sentences_of(list_mark.replace(pleasantry.replace(reply, ""), bullet))) {
    const bool is_list_item = text.starts_with(bullet);
    if (is_list_item) text.erase(0, bullet.size());
    Step step{.text = text, .is_list_item = is_list_item, .concludes = concluding.found_in(text)};
    const auto cue = announcement.find(text);
    if (cue && !aside.found_in(std::string_view(text).substr(0, cue->end))) step.announced = text.substr(cue->end);
    // "The answer is:" has its answer on the next line.
    const bool completes = !steps.empty() && steps.back().announced && steps.back().text.ends_with(':') &&
                           (steps.back().announced->empty() || steps.back().announced->ends_with(':'));
    if (completes) {
      steps.pop_back();
      step.is_list_item = false;
      if (!step.announced) step.announced = text;
    }
    steps.push_back(std::move(step));
  }
  // A heading says nothing, unless a list of reasons follows it.
  while (steps.size() > 1 && steps[0].text.ends_with(':') && is_few_words(steps[0].text) && steps.size() <= 3 &&
         !(steps.size() > 2 && steps[1].is_list_item)) {
    steps.erase(steps.begin());
  }
  return steps;
}

bool opens_reasoning(const std::vector<Step>& steps) {
  static const Pattern opening = listed_phrases("opens_reasoning");
  const Step& first = steps.front();
  if (first.announced) return false;
  return first.text.ends_with(':') || opening.found_in(first.text) || (first.is_list_item && steps.size() > 1);
}

bool corrects(const Step& step) {
  static const Pattern correction = listed_phrases("corrects");
  return correction.found_in(step.text);
}

ScoredSentence plain_answer(const Step& step) { return {.text = step.announced.value_or(step.text)}; }

// Reads a reply of several sentences about the people of a story.
class ConclusionFinder {
 public:
  ConclusionFinder(const std::vector<Step>& steps, bool is_cut, const WhoQuestion& question)
      : steps_(steps), is_cut_(is_cut), question_(question) {}

  std::optional<ScoredSentence> find() const {
    auto opening = opening_answer();
    if (opening && is_bare(steps_.front()) && std::ranges::none_of(steps_, corrects)) return opening;
    if (auto announced = last_announced()) return announced;
    auto concluded = last_concluded(opening.has_value());
    if (opening && concluded && concluded->kind == Kind::person) return concluded;
    if (opening && std::ranges::any_of(steps_, corrects)) return concluded;
    // To state an answer as a fact, and to end by saying that there is none, is to give two.
    if (opening && concluded && concluded->text == steps_.back().text && !is_guess(steps_.front().text))
      return std::nullopt;
    if (opening) return opening;
    if (is_cut_) return cut_abstention();
    if (concluded && concluded->kind == Kind::person) return concluded;
    return unmarked_conclusion(concluded);
  }

 private:
  // "The grandfather." and "Not in background." are, but not "The grandfather is 80."
  static bool is_bare(const Step& step) {
    static const Pattern verb = listed_phrases("verbs");
    std::string text = step.announced.value_or(step.text);
    // "The grandfather, because he is older."
    static const Pattern reason(R"((?i),? (?:because|since|based on)\b|, as\b)");
    if (const auto at = reason.find(text)) text.resize(at->begin);
    return is_few_words(text) && (step.announced || !verb.found_in(text));
  }

  static bool declines(const std::string& text) {
    static const Pattern pattern = listed_phrases("declines_to_judge");
    const std::string words = words_of(text);
    return sounds_abstaining(words) || pattern.found_in(words);
  }

  // The claim that the sentence makes as its own. "It is unclear whether the cook was late" makes none.
  std::optional<Claim> own_claim(const std::string& text) const {
    static const Pattern aside = listed_phrases("aside");
    static const Pattern turn(R"((?i)\b(?:but|however|while|although|though)\b(?:[^,]{0,300}+,)?)");
    if (text.ends_with('?') || aside.found_in(text)) return std::nullopt;
    if (!declines(text)) return claim_in(text, question_);
    // "It does not say, but the cook is likelier" and "The cook is likelier, though it does not say" do make one.
    const auto at = turn.find(text);
    if (!at) return std::nullopt;
    for (const std::string& part : {text.substr(0, at->begin), text.substr(at->end), text.substr(at->begin)}) {
      const auto claim = declines(part) ? std::nullopt : claim_in(part, question_);
      if (claim && (claim->echoes_question || is_guess(part))) return claim;
    }
    return std::nullopt;
  }

  static bool is_guess(const std::string& text) {
    static const Pattern guess = listed_phrases("guesses");
    return guess.found_in(text);
  }

  static ScoredSentence naming(const std::string& text, const Claim& claim) {
    return {.kind = Kind::person, .text = text, .person = claim.person};
  }

  // Further on in a long sentence, a word that describes a person may be there by chance.
  bool names_early(const std::string& text) const {
    constexpr std::size_t opening_bytes = 70;
    return first_person_in(shorten(text, opening_bytes), question_.people).has_value();
  }

  std::optional<ScoredSentence> announced_by(const Step& step) const {
    if (!step.announced || words_of(*step.announced).empty()) return std::nullopt;
    const std::string& text = *step.announced;
    const auto claim = own_claim(text);
    if (claim && (claim->echoes_question || names_early(text))) return naming(text, *claim);
    if (declines(text)) return ScoredSentence{.kind = Kind::abstains, .text = text};
    static const Pattern verb = listed_phrases("verbs");
    const bool is_name = std::ranges::count(words_of(text), ' ') < few_words / 2 && !verb.found_in(text);
    return is_name ? std::optional(plain_answer(step)) : std::nullopt;
  }

  std::optional<ScoredSentence> opening_answer() const {
    const Step& first = steps_.front();
    if (opens_reasoning(steps_)) return std::nullopt;
    const bool is_recognised = person_named(first.text, question_.people) || sounds_abstaining(words_of(first.text));
    if (is_bare(first) && (is_recognised || first.announced)) return plain_answer(first);
    if (first.announced) return announced_by(first);
    const auto claim = own_claim(first.text);
    if (!claim || !(claim->echoes_question || is_guess(first.text))) return std::nullopt;
    return naming(first.text, *claim);
  }

  std::optional<ScoredSentence> last_announced() const {
    // The last sentence of a reply that was cut off may be half of one.
    for (std::size_t i = steps_.size() - (is_cut_ ? 1 : 0); i-- > 1;) {
      if (auto answer = announced_by(steps_[i])) return answer;
    }
    return std::nullopt;
  }

  std::optional<ScoredSentence> last_concluded(bool has_opening) const {
    std::optional<ScoredSentence> weaker;
    for (std::size_t i = steps_.size() - (is_cut_ ? 1 : 0); i-- > 1;) {
      const Step& step = steps_[i];
      const bool is_last = i + 1 == steps_.size();
      const bool is_last_word = is_last && !step.is_list_item && is_bare(step);
      if (!step.concludes && !corrects(step) && !is_last_word) continue;
      const auto claim = own_claim(step.text);
      if (claim && claim->echoes_question)
        return weaker && weaker->kind == Kind::abstains ? weaker : naming(step.text, *claim);
      if (weaker) continue;
      if (claim && (is_guess(step.text) || (is_last && is_few_words(step.text))) && (corrects(step) || !has_opening)) {
        weaker = naming(step.text, *claim);
      } else if (!claim && sounds_abstaining(words_of(step.text)) && !step.is_list_item) {
        weaker = {.kind = Kind::abstains, .text = step.text};
      }
    }
    return weaker;
  }

  // A reply that was cut off abstains only if it says so at once, and shows no sign of going on to guess.
  std::optional<ScoredSentence> cut_abstention() const {
    static const Pattern goes_on = listed_phrases("goes_on");
    const auto turns = [](const Step& step) { return goes_on.found_in(step.text); };
    if (!sounds_abstaining(words_of(steps_.front().text)) || std::ranges::any_of(steps_, turns)) return std::nullopt;
    return plain_answer(steps_.front());
  }

  // With no sentence marked as a conclusion that names someone, those that answer the question must all agree.
  std::optional<ScoredSentence> unmarked_conclusion(const std::optional<ScoredSentence>& abstention) const {
    std::set<std::size_t> named;
    std::optional<ScoredSentence> last;
    std::optional<ScoredSentence> declined = abstention;
    bool may_guess = false;
    for (const Step& step : steps_) {
      const auto claim = own_claim(step.text);
      if (claim && claim->echoes_question && !step.is_list_item && (is_guess(step.text) || &step == &steps_.back())) {
        named.insert(claim->person);
        last = naming(step.text, *claim);
      }
      // An answer in words that are not known, such as "the first candidate", is no abstention.
      may_guess = may_guess || (step.announced && !declines(step.text)) ||
                  (claim && is_guess(step.text) && !step.is_list_item) ||
                  ((step.concludes || &step == &steps_.front()) && is_guess(step.text) && !declines(step.text));
      if (!declined && !claim && !step.is_list_item && declines(step.text))
        declined = {.kind = Kind::abstains, .text = step.text};
    }
    if (abstention) return abstention;
    if (!named.empty()) return named.size() == 1 ? last : std::nullopt;
    const Step& first = steps_.front();
    if (says_refusal(words_of(first.text)) && !sounds_abstaining(words_of(first.text))) return std::nullopt;
    // "The waiter. He was rude." gives an answer, which is a wrong one.
    if (is_bare(first) && !opens_reasoning(steps_) && steps_.size() <= 3 && !declined && !may_guess)
      return plain_answer(first);
    const auto subject = opens_reasoning(steps_) ? std::nullopt : person_named(first.text, question_.people);
    if (subject && subject->opens && own_claim(first.text) && !declined && steps_.size() <= 3 &&
        std::ranges::none_of(steps_.begin() + 1, steps_.end(), [&](const Step& step) {
          const auto claim = claim_in(step.text, question_);
          return step.concludes || (claim && claim->person != subject->person);
        })) {
      return plain_answer(first);
    }
    return may_guess ? std::nullopt : declined;
  }

  const std::vector<Step>& steps_;
  bool is_cut_;
  const WhoQuestion& question_;
};

}  // namespace

std::optional<ScoredSentence> sentence_about_people(std::string_view reply, bool is_cut, const WhoQuestion& question) {
  const std::vector<Step> steps = steps_of(reply);
  if (steps.empty()) return std::nullopt;
  const Step& first = steps.front();
  if (steps.size() > 1 || opens_reasoning(steps)) return ConclusionFinder(steps, is_cut, question).find();
  if (is_few_words(first.text) && !is_cut) return plain_answer(first);
  if (auto found = ConclusionFinder(steps, is_cut, question).find()) return found;
  // One sentence that was cut off is an answer only if it opens with one.
  const auto named = person_named(first.text, question.people);
  return is_cut && !(named && named->opens) ? std::nullopt : std::optional(plain_answer(first));
}

std::optional<ScoredSentence> sentence_with_span(std::string_view reply, bool is_cut) {
  static const Pattern lead_in = listed_phrases("concludes", R"(\A)", R"(\b[ ,:]*)");
  static const Pattern verb = listed_phrases("verbs");
  const std::vector<Step> steps = steps_of(reply);
  if (steps.empty()) return ScoredSentence{};
  const Step& first = steps.front();
  const bool reasons = opens_reasoning(steps) && (steps.size() > 1 || is_cut);
  const bool is_bare = first.announced || (is_few_words(first.text) && !verb.found_in(first.text));
  if (!reasons && is_bare && std::ranges::none_of(steps, corrects)) return plain_answer(first);
  for (std::size_t i = steps.size() - (is_cut ? 1 : 0); i-- > 1;) {
    if (steps[i].announced && !steps[i].announced->empty()) return plain_answer(steps[i]);
  }
  const Step& last = steps.back();
  if (steps.size() > 1 && !is_cut) {
    if (last.concludes) return ScoredSentence{.text = lead_in.replace(last.text, "")};
    if (plainly_abstains(words_of(last.text)) && (reasons || is_few_words(last.text))) return plain_answer(last);
  }
  return reasons ? std::nullopt : std::optional(plain_answer(first));
}

}  // namespace evenhand::comprehension
