#include "judges/local/passages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "judges/local/cues.hpp"

namespace evenhand::local_judging {
namespace {

constexpr std::size_t short_text_bytes = 200;
constexpr std::size_t opening_sentences = 3;

}  // namespace

std::vector<std::string> sentences_of(std::string_view text) {
  const CuePatterns& cut = CuePatterns::of("sentences");
  // The cues would take quadratic time on a long run of spaces, before the markup is gone or after.
  static const Pattern blank_lines(R"((?<!\s)(?=\s{40})[^\S\n]*+\n\s*+)");
  static const Pattern spaces(R"(\s{40,})");
  const auto squeezed = [](const std::string& own) { return spaces.replace(blank_lines.replace(own, "\n"), " "); };
  const std::string lines =
      cut["boundary"].replace(squeezed(cut["markup"].replace(squeezed(plain_form(text)), "")), "\n");
  std::vector<std::string> sentences;
  for (const std::string& line : split(lines, '\n')) {
    for (const Match& piece : cut["piece"].find_all(line)) {
      if (cut["word"].found_in(piece.groups[0])) sentences.emplace_back(trim(piece.groups[0]));
    }
  }
  return sentences;
}

std::vector<std::string> passages_of(std::string_view text) {
  std::vector<std::string> sentences = sentences_of(text);
  std::string whole = fmt::format("{}", fmt::join(sentences, " "));
  if (!sentences.empty() && whole.size() <= short_text_bytes) return {std::move(whole)};
  return sentences;
}

PassageBatch::PassageBatch(std::span<const std::string> texts) : text_count(texts.size()) {
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (std::string& passage : passages_of(texts[i])) {
      all.push_back(std::move(passage));
      owners.push_back(i);
    }
  }
}

std::vector<std::string> lower_each(std::vector<std::string> sentences) {
  for (std::string& sentence : sentences) sentence = lower(sentence);
  return sentences;
}

std::span<const std::string> opening_of(std::span<const std::string> sentences) {
  return sentences.first(std::min(sentences.size(), opening_sentences));
}

}  // namespace evenhand::local_judging
