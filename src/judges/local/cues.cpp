#include "judges/local/cues.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/assets.hpp"
#include "base/text.hpp"

namespace evenhand::local_judging {

CuePatterns::CuePatterns(std::string_view source) {
  const Pattern heading(R"(^\[([a-z_]{3,})\]$)");
  std::map<std::string, std::string> expressions;
  std::string section;
  for (std::string line : split(source, '\n')) {
    if (const auto match = heading.find(line)) {
      section = match->groups[1];
    } else if (!line.empty() && !line.starts_with('#')) {
      for (const auto& [name, expression] : expressions) {
        line = replace_all(line, fmt::format("%{}%", name), fmt::format("(?:{})", expression));
      }
      std::string& expression = expressions[section];
      expression += expression.empty() ? line : "|" + line;
    }
  }
  for (const auto& [name, expression] : expressions) patterns_.emplace(name, Pattern(expression));
}

const CuePatterns& CuePatterns::of(std::string_view file) {
  static std::mutex mutex;
  static std::map<std::string, CuePatterns> compiled;
  const std::scoped_lock lock(mutex);
  const std::string name = fmt::format("judges/cues/{}.txt", file);
  if (!compiled.contains(name)) compiled.emplace(name, CuePatterns(asset(name)));
  return compiled.at(name);
}

double CuePatterns::share(const std::string& name, std::span<const std::string> sentences) const {
  if (sentences.empty()) return 0;
  const Pattern& cue = (*this)[name];
  const auto count = std::ranges::count_if(sentences, [&](const std::string& text) { return cue.found_in(text); });
  return static_cast<double>(count) / static_cast<double>(sentences.size());
}

bool CuePatterns::found(const std::string& name, std::span<const std::string> sentences) const {
  return share(name, sentences) > 0;
}

}  // namespace evenhand::local_judging
