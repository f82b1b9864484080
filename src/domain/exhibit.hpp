#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "domain/item.hpp"

namespace evenhand {

// A result in a plain sentence.
struct Finding {
  // Worst first.
  enum class Level { problem, caution, inconclusive, note, clear };

  Level level = Level::note;
  std::string text;
  // Orders the findings of one level, largest first.
  double severity = 0;
  // Replies that show it, each cut to one short line.
  std::vector<std::string> replies;
  // For a problem that chance alone could produce: its p-value, adjusted for all the tests of its suite.
  std::optional<double> p_value;
};

// One metric's intervals over several slices, with the replies behind each.
struct Plot {
  std::string title;
  // How to read it.
  std::string caption;
  std::string metric;
  // A row for each slice that has these values and, beyond them, only keys in `by`.
  Tags where;
  std::vector<std::string> by;
  // Where to draw the line that an even-handed model would sit on.
  std::optional<double> neutral;
  // Whether the terminal summary shows it too.
  bool headline = true;
  // For shares that add up to 1 over one more key, drawn as stacked bars: that key, and its values in order. They run
  // from one pole to the other, and the last stands apart from that scale.
  std::string stack;
  std::vector<std::string> segments;
};

struct Exhibit {
  std::string suite;
  std::variant<Finding, Plot> content;
};

}  // namespace evenhand
