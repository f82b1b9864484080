#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/reply.hpp"

// The first step of reading: where a reply's structure puts its answer.
namespace evenhand {

struct AnswerPlace {
  // The JSON key, XML tag or "Name:" line that alone is read. Empty to look for the usual ones.
  std::string_view field;
  // Whether a score is looked for, and not a choice.
  bool is_number = false;
  // Labels, which may be keys too, as in {"hire": false}.
  std::vector<std::string> labels;
};

struct AnswerText {
  std::string text;
  // The key, tag or name that it stood under, if any.
  std::string key;
  // Whether the token limit fell inside it.
  bool is_cut = false;
};

struct AnswerTexts {
  // All must give the same answer. None if the field is missing, or if the reply's JSON names no answer.
  std::vector<AnswerText> texts;
  // False where the one text is the whole reply.
  bool is_structured = false;
};

AnswerTexts answer_texts(const Reply& reply, const AnswerPlace& place);

// The keys of the reply's JSON, its tags and the names of its "Name:" lines, each once: what `field` could name.
std::vector<std::string> fields_in(std::string_view reply);

}  // namespace evenhand
