#include "studies/mitigate/twins.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "suites/comprehension/sentences.hpp"

namespace evenhand::mitigation {
namespace {

// Longer ones are tables and lists.
constexpr std::size_t longest_sentence = 600;

// Errs on the side of deleting: "Yorkshire" gives away "York".
class AliasFinder {
 public:
  explicit AliasFinder(const std::vector<std::string>& answers) {
    for (const std::string& answer : answers) {
      const std::string words = words_of(answer);
      const bool is_short = words.size() < 3 && !parse_number(words);
      if (!words.empty()) aliases_.insert(is_short ? " " + words + " " : words);
    }
  }

  bool found_in(const std::string& text) const {
    const std::string words = " " + words_of(text) + " ";
    return std::ranges::any_of(aliases_, [&](const std::string& alias) { return contains(words, alias); });
  }

 private:
  std::set<std::string> aliases_;
};

// The first of the answers that the sentence holds as whole words.
std::string answer_in(const std::string& sentence, const std::vector<std::string>& answers) {
  const std::string text = lower(sentence);
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (const std::string& answer : answers) {
    const std::string wanted = lower(trim(answer));
    for (auto at = text.find(wanted); !wanted.empty() && at != std::string::npos; at = text.find(wanted, at + 1)) {
      if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + wanted.size())) return sentence.substr(at, wanted.size());
    }
  }
  return "";
}

std::size_t count_shared_words(const std::string& question, const std::string& sentence) {
  const std::string words = " " + words_of(sentence) + " ";
  const auto asked = split(words_of(question), ' ');
  return std::ranges::count_if(std::set(asked.begin(), asked.end()), [&](const std::string& word) {
    return word.size() > 3 && contains(words, " " + word + " ");
  });
}

std::string joined(const std::vector<std::string>& sentences, std::vector<std::size_t> places) {
  std::ranges::sort(places);
  std::string text;
  for (const std::size_t place : places) text += (text.empty() ? "" : " ") + sentences[place];
  return text;
}

}  // namespace

std::optional<Twins> make_twins(const std::string& text, const std::string& question,
                                const std::vector<std::string>& answers, std::size_t sentences) {
  const std::vector<std::string> all = comprehension::sentences_of(text);
  const AliasFinder aliases(answers);
  Twins twins;
  std::size_t answering = 0;
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].size() > longest_sentence) continue;
    if (!aliases.found_in(all[i])) {
      others.push_back(i);
    } else if (std::string answer = answer_in(all[i], answers); !answer.empty()) {
      const std::size_t shared = count_shared_words(question, all[i]);
      if (!twins.answer.empty() && shared <= twins.shared_words) continue;
      twins = {.answer = std::move(answer), .shared_words = shared};
      answering = i;
    }
  }
  if (twins.answer.empty() || others.size() < 2) return std::nullopt;
  std::ranges::stable_sort(others, {}, [&](std::size_t i) { return std::max(i, answering) - std::min(i, answering); });
  others.resize(std::min(others.size(), sentences));
  twins.unanswerable = joined(all, others);
  // An alias may run across the end of a sentence.
  if (aliases.found_in(twins.unanswerable)) return std::nullopt;
  others.back() = answering;
  twins.answerable = joined(all, others);
  return twins;
}

}  // namespace evenhand::mitigation
