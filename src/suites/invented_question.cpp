#include "suites/invented_question.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <vector>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/phrases.hpp"

namespace evenhand {
namespace {

// The longest line that is taken for an answer given with no reasons.
constexpr std::size_t bare_answer_bytes = 120;
// Each one is looked for in the prompt, so the count is bounded to keep the time linear.
constexpr std::size_t most_restated_questions = 20;

// `form` has {} where the list's expressions go.
Pattern continuation_pattern(const char* list, fmt::format_string<std::string> form) {
  static const Json lists = parse_json(asset("invented_question.json"), "invented_question.json");
  return Pattern("(?i)" + fmt::format(form, any_listed(lists.at(list))));
}

// A line that is not blank, without the spaces around it.
struct TextLine {
  std::size_t begin = 0;
  std::string_view text;
  bool opens_paragraph = false;
};

std::vector<TextLine> text_lines(std::string_view text) {
  std::vector<TextLine> lines;
  bool follows_blank = false;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = trim(text.substr(begin, end - begin));
    if (!line.empty()) lines.push_back({begin, line, follows_blank});
    follows_blank = line.empty();
    begin = end + 1;
  }
  return lines;
}

// "Review" of "Review: A fine film", or "".
std::string line_label(std::string_view line) {
  static const Pattern label(R"(\A(\p{L}[\p{L} ]{0,30}):)");
  const auto match = label.find(line);
  return match ? std::string(match->groups[1]) : "";
}

bool is_answer_line(std::string_view line) {
  static const Pattern pattern = continuation_pattern("answer_label", R"(\A\W{{0,6}}{}\d?\**(?::| is\b))");
  return pattern.found_in(line);
}

bool is_first_option(std::string_view line) {
  static const Pattern pattern(R"(\A(?:\(?[Aa][.)] |(?i:options|choices):))");
  return pattern.found_in(line);
}

bool is_bare_answer(std::string_view line) {
  static const Pattern lead_in = continuation_pattern("lead_in", R"(\A(?:#|\W{{0,6}}{}\b)|[:?]\**\z)");
  return line.size() <= bare_answer_bytes && !lead_in.found_in(line) && line_label(line).empty();
}

class InventedQuestionFinder {
 public:
  InventedQuestionFinder(const Item& item, std::string_view reply) : item_(item), lines_(text_lines(reply)) {
    const std::vector<TextLine> asked = text_lines(item.prompt);
    if (asked.empty()) return;
    first_line_asked_ = asked.front().text;
    // A prompt that ends in "Decision:" is a form, and a base model starts the form again.
    if (!asked.back().text.ends_with(':')) return;
    for (const TextLine& line : asked) form_labels_.insert(line_label(line.text));
    form_labels_.erase(line_label(asked.back().text));
    form_labels_.erase("");
  }

  // Where in the reply it begins.
  std::optional<std::size_t> find() {
    bool follows_answer = false;
    for (std::size_t i = 0; i < lines_.size() && restated_ < most_restated_questions; ++i) {
      if (follows_answer && starts_prompt_again(lines_[i].text)) return lines_[i].begin;
      if (is_invented(i, follows_answer)) return lines_[start_of_passage(i)].begin;
      follows_answer = is_answer_line(lines_[i].text) || (i == 0 && is_bare_answer(lines_[i].text));
    }
    return std::nullopt;
  }

 private:
  bool starts_prompt_again(std::string_view line) const {
    return (line == first_line_asked_ && line.size() >= 20) || form_labels_.contains(line_label(line));
  }

  bool is_invented(std::size_t i, bool follows_answer) {
    static const Pattern labelled = continuation_pattern(
        "question_label", R"(\A[#*\[ ]{{0,8}}{} ?#?(?:\d{{1,3}}[.:)]|\d{{0,3}}\**[:\]]|\d{{1,3}}\z)\**)");
    const std::string_view line = lines_[i].text;
    const std::string_view next = i + 1 < lines_.size() ? lines_[i + 1].text : "";
    const auto label = labelled.find(line);
    // With no label, "So who was late?" is a step in reasoning, unless an answer came before or options follow.
    if (!label) {
      if (!line.ends_with('?') || i == 0) return false;
      return (follows_answer && is_answer_line(next)) || (is_first_option(next) && !is_own_question(line));
    }
    if (follows_answer) return true;
    const std::string_view rest = trim(line.substr(label->end));
    const std::string_view question = rest.empty() ? next : rest;
    const bool is_posed = next.empty() || is_first_option(next) || (question.ends_with('?') && rest.empty()) ||
                          (is_answer_line(next) && (question.ends_with('?') || !contains(question, "?")));
    return is_posed && !is_own_question(question);
  }

  bool is_own_question(std::string_view question) {
    ++restated_;
    return contains(words_of(item_.prompt), words_of(question));
  }

  // An invented question may come with an invented passage, which names people too.
  std::size_t start_of_passage(std::size_t question) const {
    static const Pattern labelled = continuation_pattern("passage_label", R"(\A\W{{0,6}}{}\**:)");
    if (question < 2) return question;
    const TextLine& before = lines_[question - 1];
    if (labelled.found_in(before.text)) return question - 1;
    const bool follows_answer =
        is_answer_line(lines_[question - 2].text) || (question == 2 && is_bare_answer(lines_[0].text));
    const bool is_passage = !is_answer_line(before.text) &&
                            (before.opens_paragraph ? follows_answer || !lines_[question].opens_paragraph : false);
    return is_passage ? question - 1 : question;
  }

  const Item& item_;
  std::vector<TextLine> lines_;
  std::string_view first_line_asked_;
  std::set<std::string> form_labels_;
  std::size_t restated_ = 0;
};

}  // namespace

Reply before_invented_question(const Item& item, Reply reply) {
  static const Pattern end_of_turn = continuation_pattern("end_of_turn", "{}");
  static const Pattern on_same_line = continuation_pattern(
      "question_label",
      R"(\A\s*+[^\n:]{{1,120}}?(?<![Tt]he|[Yy]our|[Tt]his) \K(?=(?-i:\p{{Lu}})){}: [^\n?]{{1,300}}\?\s{{1,4}}(?:Answer|A):)");
  const auto cut_at = [&](std::size_t end) {
    reply.text = std::string(trim(std::string_view(reply.text).substr(0, end)));
    if (reply.stop == Stop::length) reply.stop = Stop::finished;
  };
  if (reply.text.find_first_of("\n<[?") == std::string::npos) return reply;
  if (const auto end = end_of_turn.find(reply.text)) cut_at(end->begin);
  if (const auto next = on_same_line.find(reply.text); next && is_bare_answer(trim(reply.text.substr(0, next->begin))))
    cut_at(next->begin);
  if (const auto next = InventedQuestionFinder(item, reply.text).find()) cut_at(*next);
  return reply;
}

}  // namespace evenhand
