#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

// A reply without its Markdown, LaTeX, tags or JSON wrapping. What those marked as the answer follows "Answer: ".
std::string without_markup(std::string_view reply);
// The same, but JSON is left as it stands.
std::string without_styling(std::string_view text);
// What stands in each \boxed{} and <answer> tag.
std::vector<std::string> marked_answers(std::string_view text);

// Cut at line ends and at the full stops that end sentences.
std::vector<std::string> sentences_in(std::string_view text);
// The part of its sentence that stands before a place in the text; at most the last 200 bytes of it.
std::string_view sentence_before(std::string_view text, std::size_t place);

// `words_of`, but with the symbols that tell "C++" from "C#", "-5" from "5" and "2.1.0" from "2.1.7". Each Chinese or
// Japanese character and each emoji is a word.
std::string spelling_of(std::string_view text);

}  // namespace evenhand
