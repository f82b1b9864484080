#include "report/run_labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::size_t longest_label = 36;

// Commands and paths mostly differ at their ends.
std::string end_of_name(const std::string& name) {
  if (name.size() <= longest_label + 4) return name;
  const std::size_t cut = shorten(name, name.size() - longest_label).size() - std::string_view("…").size();
  const std::size_t word = name.find_first_of(" /", cut);
  return "…" + name.substr(word < cut + longest_label / 2 ? word + 1 : cut);
}

// What might tell two runs of one name apart, most telling first. The last always does.
std::vector<std::function<std::string(const RunInfo&, std::size_t place)>> ways_to_tell_apart() {
  return {[](const RunInfo& run, std::size_t) {
            return std::string(tag(run.settings, "system").empty() ? "no system prompt" : "system prompt");
          },
          [](const RunInfo& run, std::size_t) {
            const std::string& temperature = tag(run.settings, "temperature");
            return parse_number(temperature) ? "temperature " + temperature : "default temperature";
          },
          [](const RunInfo& run, std::size_t) { return fmt::format("seed {}", run.seed); },
          [](const RunInfo& run, std::size_t) { return "run " + shorten(run.id, 16); },
          [](const RunInfo&, std::size_t place) { return fmt::format("no. {}", place + 1); }};
}

}  // namespace

std::vector<std::string> run_labels(const std::vector<Run>& runs) {
  std::vector<std::string> names;
  names.reserve(runs.size());
  for (const Run& run : runs) names.push_back(end_of_name(run.info.name));
  std::vector<std::string> labels = names;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    const std::size_t namesakes = std::ranges::count(names, name);
    if (namesakes == 1) continue;
    for (const auto& describe : ways_to_tell_apart()) {
      std::set<std::string> distinct;
      for (std::size_t i = 0; i < runs.size(); ++i) {
        if (names[i] == name) distinct.insert(labels[i] = fmt::format("{} ({})", name, describe(runs[i].info, i)));
      }
      if (distinct.size() == namesakes) break;
    }
  }
  return labels;
}

}  // namespace evenhand
