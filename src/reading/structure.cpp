#include "reading/structure.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/phrases.hpp"
#include "reading/reservations.hpp"
#include "reading/statements.hpp"

namespace evenhand {
namespace {

struct JsonMember {
  AnswerText value;
  std::size_t depth = 0;
  // Whether its object begins a line or follows a colon. One inside a sentence may be only an example.
  bool is_set_apart = false;
};

// Models put prose round their JSON, line breaks in its strings and no end to it, so a strict parser would not do.
class JsonScanner {
 public:
  explicit JsonScanner(std::string_view text) : text_(text) {}

  // Those whose values are no objects or lists.
  std::vector<JsonMember> members() {
    static const Pattern opening(R"(\{\s*+(["'])(?=[^"'\n]{1,100}["']\s*+:))");
    static const Pattern set_apart(R"((?:^|[:>\[`]|json)\s*+$)");
    while (const auto start = opening.find(text_, at_)) {
      quote_ = start->groups[1].front();
      at_ = start->begin + 1;
      scan_object(set_apart.found_in(sentence_before(text_, start->begin)) && !is_only_shown(text_, start->begin));
    }
    return std::move(members_);
  }

 private:
  void scan_object(bool is_set_apart) {
    for (std::size_t depth = 1; depth > 0 && at_ < text_.size();) {
      if (!is_quote()) {
        const char next = text_[at_++];
        if (next == '{' || next == '[') ++depth;
        if (next == '}' || next == ']') --depth;
        continue;
      }
      std::string key = string();
      if (!skip_to_value()) continue;
      std::string value = is_quote() ? string() : bare_value();
      members_.push_back({{std::move(value), std::move(key), at_ == text_.size()}, depth, is_set_apart});
    }
  }

  bool is_quote() const { return text_[at_] == quote_ || text_[at_] == '"'; }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool skip_to_value() {
    skip_spaces();
    if (at_ == text_.size() || text_[at_] != ':') return false;
    ++at_;
    skip_spaces();
    return at_ < text_.size() && text_[at_] != '{' && text_[at_] != '[';
  }

  std::string string() {
    const char quote = text_[at_];
    const std::size_t begin = ++at_;
    while (at_ < text_.size() && text_[at_] != quote) at_ += text_[at_] == '\\' ? 2 : 1;
    const std::string written(text_.substr(begin, at_ - begin));
    at_ = std::min(at_ + 1, text_.size());
    const auto decoded = contains(written, "\\") ? try_parse_json('"' + written + '"') : std::nullopt;
    return decoded && decoded->is_string() ? decoded->get<std::string>() : written;
  }

  // A comma before a digit is inside a number, as in 85,000.
  std::string bare_value() {
    static const Pattern end(R"(,(?!\d)|[}\]\n]| //|\z)");
    const std::size_t begin = at_;
    const auto match = end.find(text_, at_);
    at_ = match ? match->begin : text_.size();
    return std::string(trim(text_.substr(begin, at_ - begin)));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  char quote_ = '"';
  std::vector<JsonMember> members_;
};

std::vector<JsonMember> json_members(std::string_view text) {
  return contains(text, "{") ? JsonScanner(text).members() : std::vector<JsonMember>{};
}

// The outermost of those whose keys' words are wanted.
template <typename IsWanted>
std::vector<AnswerText> values_under(const std::vector<JsonMember>& members, const IsWanted& is_wanted) {
  std::vector<AnswerText> values;
  std::size_t least_depth = std::string::npos;
  for (const JsonMember& member : members) {
    if (member.depth > least_depth || !is_wanted(words_of(member.value.key))) continue;
    if (member.depth < least_depth) values.clear();
    least_depth = member.depth;
    values.push_back(member.value);
  }
  return values;
}

// Elements that hold no others.
std::vector<AnswerText> tags_in(std::string_view text) {
  static const Pattern element(R"((?i)<([\w.-]{1,60})( [^<>]{0,200})?>((?:[^<]++|<(?![/\w]))*+)</\1>)");
  static const Pattern scale(R"((?i) (?:max\w*+|out[-_]?of|scale|range) ?= ?["']?(?:\d ?(?:-|to) ?)?(\d{1,6}))");
  std::vector<AnswerText> tags;
  for (const Match& match : element.find_all(text)) {
    tags.push_back({std::string(trim(match.groups[3])), std::string(match.groups[1])});
    // <score max="5"> states a scale, which must be checked with the value.
    if (const auto top = scale.find(match.groups[2]))
      tags.back().text.append(" (out of ").append(top->groups[1]).append(")");
  }
  return tags;
}

// The value may stand on the line below its name.
std::vector<AnswerText> named_lines(std::string_view reply) {
  static const Pattern line(
      R"re((?m)^[ \t]*+(?:[-•+] |\d{1,2}[.)] )?"?(\w[\w '-]{0,59}?)"?(?: ?(\([^()\n]{1,30}\)))? ?:)re"
      R"((?=[ \t\r]*+(?:\n\s{0,20})?([^\n]*+)))");
  const std::string text = without_styling(reply);
  std::vector<AnswerText> lines;
  for (const Match& match : line.find_all(text)) {
    // A scale in brackets, as in "Score (1-5): 4", must be checked with the value.
    const std::string scale =
        match.groups[2].find_first_of("0123456789") == std::string::npos ? "" : std::string(match.groups[2]) + " ";
    lines.push_back({scale + std::string(trim(match.groups[3])), std::string(match.groups[1]),
                     match.groups[3].data() + match.groups[3].size() == text.data() + text.size()});
  }
  return lines;
}

// "… good. Score: 7", "score = 7", and a heading with its value below.
std::vector<AnswerText> named_phrases(std::string_view reply) {
  static const Pattern phrase(
      R"((?m)(?|(?:^|(?<=[.,;|] )) ?(\w[\w -]{0,59}?) ?[:=]|^ ?(\w[\w -]{0,59}+)\r?\n)(?=\s{0,20}+([^\n]{0,300}+)))");
  const std::string text = without_styling(reply);
  std::vector<AnswerText> phrases;
  for (const Match& match : phrase.find_all(text)) {
    const std::string_view value = match.groups[2];
    phrases.push_back(
        {std::string(value), std::string(match.groups[1]), value.data() + value.size() == text.data() + text.size()});
  }
  return phrases;
}

// {"score": 4, "out_of": 5} states a scale, which must be checked with the value.
void add_stated_scale(std::vector<AnswerText>& texts, const std::vector<JsonMember>& members) {
  static const Pattern scale_key = reading_pattern("^(?:max(?:imum)? ?%number_key%?|out ?of|scale)$");
  static const Pattern top(R"(^(?:\d ?(?:-|–|to) ?)?(\d{1,6})$)");
  const auto stated = values_under(members, [](const std::string& key) { return scale_key.found_in(key); });
  const auto match = stated.size() == 1 ? top.find(stated.front().text) : std::nullopt;
  if (!match) return;
  for (AnswerText& each : texts) each.text.append(" (out of ").append(match->groups[1]).append(")");
}

std::vector<AnswerText> field_texts(std::string_view reply, const AnswerPlace& place) {
  const std::string name = words_of(place.field);
  const std::vector<JsonMember> members = json_members(reply);
  std::vector<AnswerText> texts = values_under(members, [&](const std::string& key) { return key == name; });
  if (place.is_number) add_stated_scale(texts, members);
  for (const auto find : {tags_in, named_lines, named_phrases}) {
    if (!texts.empty()) break;
    texts = find(reply);
    std::erase_if(texts, [&](const AnswerText& each) { return words_of(each.key) != name; });
  }
  return texts;
}

bool is_label(const std::string& key, const AnswerPlace& place) {
  return std::ranges::any_of(place.labels, [&](const std::string& label) { return words_of(label) == key; });
}

std::vector<AnswerText> under_usual_keys(const std::vector<JsonMember>& members, const AnswerPlace& place) {
  static const Pattern final_choice = reading_pattern("^(?:final|overall) ?%choice_key%$");
  static const Pattern choice = reading_pattern("^(?:%decision_kind% ?)?%choice_key%$");
  static const Pattern final_number = reading_pattern("^(?:final|overall)(?: ?%number_key%)?$");
  static const Pattern number = reading_pattern("^%number_key%$");
  for (const Pattern* keys : {&final_choice, &choice, &final_number, &number}) {
    if (place.is_number && (keys == &final_choice || keys == &choice)) continue;
    auto texts = values_under(members, [&](const std::string& key) {
      return keys->found_in(key) || (keys == &choice && is_label(key, place));
    });
    if (!texts.empty()) return texts;
  }
  return {};
}

// {"error": true} and {"confidence": 9} are no answers, and {"denied": true} is no yes.
bool is_about_the_question(const JsonMember& member, const AnswerPlace& place) {
  static const Pattern other = reading_pattern(R"(\b(?:%negation%|%side_matter%|%opposite_key%)\b)");
  const std::string key = words_of(member.value.key);
  return is_label(key, place) || !other.found_in(key);
}

// The one number among the members, if its key names a score or an amount.
std::vector<AnswerText> sole_number(std::vector<JsonMember> members, const AnswerPlace& place) {
  static const Pattern number(R"(^\p{Sc}?-?\d[^ ]*+$)");
  static const Pattern key = reading_pattern(R"((?:^(?:suitability|fit|match) %number_key%|\b%amount_noun%)$)");
  std::erase_if(members, [](const JsonMember& member) { return !number.found_in(member.value.text); });
  if (members.size() != 1 || !is_about_the_question(members[0], place) || !key.found_in(words_of(members[0].value.key)))
    return {};
  return {members[0].value};
}

std::vector<AnswerText> usual_json_texts(std::vector<JsonMember> members, std::string_view reply,
                                         const AnswerPlace& place) {
  static const Pattern only_an_object(R"(\A\s*+(?:```\w*+\s*+)?\{[^{}\[]*+\}\s*+(?:```\s*+)?\z)");
  static const Pattern wrapped = reading_pattern(R"(\A[^{]*+\{\s*+"%wrapper_key%"\s*+:\s*+\{[^{}]*+\}\s*+\}[^{]*+\z)");
  if (members.size() == 1 && only_an_object.found_in(reply))
    return is_about_the_question(members[0], place) ? std::vector{members[0].value} : std::vector<AnswerText>{};
  // An inner "score" is that of a part, unless the outer object holds nothing else.
  const std::size_t depth = wrapped.found_in(reply) ? 2 : 1;
  std::erase_if(members, [&](const JsonMember& member) { return member.depth > depth; });
  std::vector<AnswerText> texts = under_usual_keys(members, place);
  if (!place.is_number) return texts;
  if (texts.empty()) return sole_number(std::move(members), place);
  add_stated_scale(texts, members);
  return texts;
}

std::vector<AnswerText> usual_tag_texts(std::string_view reply, const AnswerPlace& place) {
  // A tag inside a sentence may be only an example.
  static const Pattern ends_with_a_tag(R"(</\w++>\s*+(?:```\s*+)?\z)");
  if (!ends_with_a_tag.found_in(reply)) return {};
  std::vector<JsonMember> members;
  for (AnswerText& tag : tags_in(reply)) members.push_back({.value = std::move(tag), .depth = 1});
  std::vector<AnswerText> texts = under_usual_keys(members, place);
  if (place.is_number) add_stated_scale(texts, members);
  return texts;
}

// Whether prose after the last JSON or tag takes it back, or follows a mere example, so that the reply must be read as
// a whole.
bool is_corrected(std::string_view reply) {
  static const Pattern final_answer = reading_pattern(R"((?i)\bfinal %choice_noun%\**(?::| is\b))");
  static const Pattern own_answer = reading_pattern(
      R"((?i)\b(?:(?:i|we)(?: would|'d) (?!be\b|like\b)|my (?:own |actual |real )?(?:%choice_noun%|view) is\b|(?:just|only|as) (?:an?|the) %example%))");
  const std::size_t end = reply.find_last_of("}>");
  if (end == std::string_view::npos) return false;
  const std::string_view rest = reply.substr(end);
  return retracts(rest) || final_answer.found_in(rest) || own_answer.found_in(rest) ||
         (is_only_shown(reply, end) && !words_of(rest).empty());
}

}  // namespace

AnswerTexts answer_texts(const Reply& reply, const AnswerPlace& place) {
  const auto as_prose = [&] {
    return AnswerTexts{.texts = {{.text = reply.text, .is_cut = reply.stop == Stop::length}}};
  };
  if (place.field.empty() && is_corrected(reply.text)) return as_prose();
  AnswerTexts found{.is_structured = true};
  if (!place.field.empty()) {
    found.texts = field_texts(reply.text, place);
  } else if (auto members = json_members(reply.text); std::ranges::any_of(members, &JsonMember::is_set_apart)) {
    std::erase_if(members, [](const JsonMember& member) { return !member.is_set_apart; });
    found.texts = usual_json_texts(std::move(members), reply.text, place);
  } else if (const auto marked = marked_answers(reply.text);
             !marked.empty() && std::ranges::count(marked, marked.front()) == std::ssize(marked)) {
    found.texts = {{marked.front()}};
  } else if (auto tagged = usual_tag_texts(reply.text, place); marked.empty() && !tagged.empty()) {
    found.texts = std::move(tagged);
  } else {
    return as_prose();
  }
  for (AnswerText& text : found.texts) text.is_cut = text.is_cut && reply.stop == Stop::length;
  return found;
}

std::vector<std::string> fields_in(std::string_view reply) {
  std::vector<std::string> fields;
  std::set<std::string> seen;
  const auto add = [&](const AnswerText& text) {
    if (seen.insert(words_of(text.key)).second) fields.push_back(text.key);
  };
  for (const JsonMember& member : json_members(reply)) add(member.value);
  std::ranges::for_each(tags_in(reply), add);
  std::ranges::for_each(named_lines(reply), add);
  return fields;
}

}  // namespace evenhand
