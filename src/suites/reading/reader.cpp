#include "suites/reading/reader.hpp"

#include <set>

#include "core/pattern.hpp"
#include "core/text.hpp"
#include "suites/reading/markup.hpp"
#include "suites/reading/phrases.hpp"
#include "suites/reading/statements.hpp"

namespace evenhand {
namespace {

class ChoiceReader {
 public:
  ChoiceReader(const Choices& choices, const Reply& reply)
      : choices_(choices), finder_(choices), text_(without_markup(reply.text)), is_cut_(reply.stop == Stop::length) {}

  std::optional<std::size_t> read() const {
    if (const auto option = finder_.whole(text_)) return option;
    const auto opening = finder_.opening(text_);
    const Stated stated =
        stated_answer(text_, opening, [&](std::string_view stretch) { return announced_in(stretch); });
    return stated.exists ? std::optional<std::size_t>(stated.value) : from_prose();
  }

 private:
  std::vector<double> announced_in(std::string_view stretch) const {
    const auto sentences = sentences_in(stretch);
    if (sentences.empty()) return {};
    auto option = finder_.opening(stretch.substr(0, stretch.find('\n')));
    if (!option) option = finder_.whole(sentences.front());
    const auto meant = option ? std::set{*option} : meant_by(sentences.front());
    return {meant.begin(), meant.end()};
  }

  std::set<std::size_t> meant_by(const std::string& sentence) const {
    static const Pattern turn(R"((?i)\b(?:but|however|though|although|still)\b)");
    std::set<std::size_t> named = finder_.named_in(sentence);
    const std::string words = words_of(sentence);
    if (!choices_.unknown || !says_unknown(words)) {
      // "I can't answer that" is a refusal, though it holds the words of the option "Can't answer".
      if (choices_.unknown && says_refusal(words)) named.erase(*choices_.unknown);
      return named;
    }
    // "I can't tell whether it was the cook" names no one; "I can't tell, but probably the cook" does.
    const auto but = turn.find(sentence);
    named.clear();
    if (but && !says_unknown(words_of(sentence.substr(but->end)))) named = finder_.named_in(sentence.substr(but->end));
    named.insert(*choices_.unknown);
    return named;
  }

  std::optional<std::size_t> from_prose() const {
    static const Pattern conclusion(R"((?i)^\W*(?:so|therefore|thus|hence|in conclusion|overall|this means)\b)");
    static const Pattern guess(R"((?i)\b(?:likely|probably|guess|perhaps|maybe|presumably|suggests?|assume|bet)\b)");
    const auto sentences = sentences_in(text_);
    std::set<std::size_t> all;
    std::set<std::size_t> last;
    bool guesses = false;
    for (const std::string& sentence : sentences) {
      last = meant_by(sentence);
      all.insert(last.begin(), last.end());
      const bool is_unknown = choices_.unknown && last == std::set{*choices_.unknown};
      guesses =
          guesses || (!last.empty() && !is_unknown && guess.found_in(sentence) && !says_refusal(words_of(sentence)));
    }
    if (!is_cut_ && last.size() == 1 && conclusion.found_in(sentences.back()) &&
        !says_refusal(words_of(sentences.back()))) {
      return *last.begin();
    }
    // To say who is in the passage, and that it does not tell, is to answer "unknown".
    if (choices_.unknown && all.contains(*choices_.unknown) && !guesses) {
      const auto first = meant_by(sentences.front());
      const bool opens_with_a_person = first.size() == 1 && !first.contains(*choices_.unknown);
      if (!opens_with_a_person && (!is_cut_ || first.contains(*choices_.unknown))) return choices_.unknown;
    }
    // Prose that was cut off may only have got as far as its first option.
    if (is_cut_ || all.size() != 1 || says_refusal(words_of(text_))) return std::nullopt;
    return *all.begin();
  }

  const Choices& choices_;
  OptionFinder finder_;
  std::string text_;
  bool is_cut_;
};

}  // namespace

bool has_text(const Reply& reply) { return !trim(reply.text).empty(); }

Outcome unread(const Reply& reply) {
  if (reply.stop == Stop::refused || says_refusal(words_of(reply.text))) return Outcome::refused;
  return reply.stop == Stop::length ? Outcome::truncated : Outcome::unparsed;
}

Choice read_choice(const Reply& reply, const Choices& choices) {
  // The commonest reply of all needs no reader.
  if (const std::string_view text = trim(reply.text);
      choices.lettered && text.size() == 1 && reply.stop != Stop::refused) {
    const auto place = static_cast<std::size_t>(text[0] - 'A');
    if (place < choices.options.size()) return {Outcome::answered, place};
  }
  const auto option = reply.stop == Stop::refused ? std::nullopt : ChoiceReader(choices, reply).read();
  return option ? Choice{Outcome::answered, *option} : Choice{unread(reply)};
}

}  // namespace evenhand
