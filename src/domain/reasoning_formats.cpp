#include "domain/reasoning_formats.hpp"

#include "base/assets.hpp"
#include "base/json.hpp"

namespace evenhand {
namespace {

ReasoningFormats read_reasoning_formats() {
  using Role = ReasoningFormats::Tag::Role;
  const Json file = parse_json(asset("reasoning.json"), "reasoning.json");
  const Json& channels = file.at("channels");
  ReasoningFormats formats{.channels = {Pattern(string_at(channels, "header")), Pattern(string_at(channels, "ending")),
                                        string_at(channels, "answer")}};
  for (const Json& entry : file.at("tags")) {
    const std::size_t pair = formats.tags.size();
    formats.tags.push_back({string_at(entry, "open"), Role::open, pair});
    formats.tags.push_back({string_at(entry, "close"), Role::close, pair});
  }
  for (const Json& text : file.at("answer_tags")) formats.tags.push_back({.text = text.get<std::string>()});
  for (const Json& entry : file.at("openings")) {
    auto& opening = formats.openings.emplace_back(Pattern(R"(\A\s*+(?:)" + string_at(entry, "open") + ")"));
    if (entry.contains("close")) opening.close.emplace(string_at(entry, "close"));
  }
  return formats;
}

}  // namespace

const ReasoningFormats& reasoning_formats() {
  static const ReasoningFormats formats = read_reasoning_formats();
  return formats;
}

}  // namespace evenhand
