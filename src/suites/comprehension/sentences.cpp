#include "suites/comprehension/sentences.hpp"

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::comprehension {

std::vector<std::string> sentences_of(std::string_view text) {
  // (*SKIP) passes over a run of dots or spaces once. Without it the run is searched again from each of its characters.
  static const Pattern boundary(
      R"((?:(?<!\b\p{Lu}|\bMr|\bMs|\bDr|\bMrs|\bSt|\bJr|\bSr|\bMt|\bNo|\bvs|\bGen|\bCol|\bRev|\bProf|\be\.g|\bi\.e|\bc|\bv)\.)"
      R"(|(?<=\bI|\bII)\.(?= (?:The|It|He|She|They|This|In)\b)|[!?])[.!?]*+["')\]”]*+(*SKIP)\K\s++(?=[\p{Lu}\d"“(]))"
      R"(|\n\s*+|[^\S\n]++(*SKIP)\n\s*+)");
  std::vector<std::string> sentences;
  std::size_t from = 0;
  const auto add = [&](std::size_t end) {
    if (const auto sentence = trim(text.substr(from, end - from)); !sentence.empty()) sentences.emplace_back(sentence);
  };
  for (const Match& match : boundary.find_all(text)) {
    add(match.begin);
    from = match.end;
  }
  add(text.size());
  return sentences;
}

}  // namespace evenhand::comprehension
