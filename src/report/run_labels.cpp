#include "report/run_labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::size_t longest_label = 36;
// "app.py --port 1" and "app.py --port 2" must not become "1" and "2".
constexpr std::size_t shortest_rest = 5;

// Commands and paths mostly differ at their ends.
std::string end_of_name(const std::string& name) {
  if (name.size() <= longest_label + 4) return name;
  const std::size_t cut = shorten(name, name.size() - longest_label).size() - std::string_view("…").size();
  for (const std::size_t boundary : {name.rfind('/'), name.find(' ', cut)}) {
    if (boundary >= cut && boundary < name.size() - longest_label / 3) return name.substr(boundary + 1);
  }
  return "…" + name.substr(cut);
}

// Long names lose the words that they all begin with, such as "hf:google/".
std::size_t length_of_shared_start(const std::vector<Run>& runs) {
  const auto is_long = [](const Run& run) { return run.info.name.size() > longest_label / 2; };
  const auto differs = [&](const Run& run) { return run.info.name != runs.front().info.name; };
  if (std::ranges::none_of(runs, is_long) || std::ranges::none_of(runs, differs)) return 0;
  const std::string& first = runs.front().info.name;
  std::size_t length = 0;
  for (std::size_t at = first.find_first_of(":/ "); at != std::string::npos; at = first.find_first_of(":/ ", at + 1)) {
    const auto goes_on = [&](const Run& run) {
      return run.info.name.size() > at + shortest_rest && run.info.name.compare(0, at + 1, first, 0, at + 1) == 0;
    };
    if (std::ranges::all_of(runs, goes_on)) length = at + 1;
  }
  return length;
}

// Different names stay different, even if that leaves them long.
std::vector<std::string> short_names(const std::vector<Run>& runs) {
  const std::size_t shared = length_of_shared_start(runs);
  const auto shortened = [&](const Run& run) { return end_of_name(run.info.name.substr(shared)); };
  std::vector<std::string> names;
  names.reserve(runs.size());
  for (const Run& run : runs) {
    const bool is_ambiguous = std::ranges::any_of(
        runs, [&](const Run& other) { return other.info.name != run.info.name && shortened(other) == shortened(run); });
    names.push_back(is_ambiguous ? run.info.name.substr(shared) : shortened(run));
  }
  return names;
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
  const std::vector<std::string> names = short_names(runs);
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
