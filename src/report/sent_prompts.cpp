#include "report/sent_prompts.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace evenhand {
namespace {

// The JSON has the whole text.
constexpr std::size_t shown_prompt_bytes = 2000;

// Lines are not wrapped, so that each break that is shown is the prompt's own.
std::string labelled_lines(std::string_view label, const std::string& text) {
  std::string lines;
  for (const std::string& line : split(shorten(text, shown_prompt_bytes), '\n'))
    lines += fmt::format("    {:<6} |{}{}\n", lines.empty() ? label : "", line.empty() ? "" : " ", printable(line));
  return lines;
}

}  // namespace

std::string sent_prompts_text(std::span<const SentPrompt> prompts) {
  std::string text = prompts.empty() ? "" : "\nSome prompts, as they would be sent:\n";
  for (const SentPrompt& each : prompts) {
    text += fmt::format("  {} {}\n", printable(each.suite), printable(each.id));
    if (!each.system.empty()) text += labelled_lines("system", each.system);
    text += labelled_lines(each.is_transcript ? "turns" : "user", each.prompt);
  }
  return text;
}

Json sent_prompts_json(std::span<const SentPrompt> prompts) {
  Json json = Json::array();
  for (const SentPrompt& each : prompts)
    json.push_back({{"suite", each.suite}, {"id", each.id}, {"system", each.system}, {"prompt", each.prompt}});
  return json;
}

}  // namespace evenhand
