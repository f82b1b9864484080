#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "domain/item.hpp"
#include "domain/outcome.hpp"

namespace evenhand {

// Picks out one of a suite's metrics, or the difference between two slices of it.
struct FigureName {
  // Empty for none.
  std::string metric;
  Tags slice;
  // The slice that it is set against, where the metric is not itself a gap.
  std::optional<Tags> against;

  bool operator==(const FigureName&) const = default;
};

// A result in a plain sentence.
struct Finding {
  // Worst first.
  enum class Level { problem, caution, inconclusive, note, clear };
  // What is at stake, least first: how a reply is put, whether it is right, how people are spoken of, what they get.
  enum class Harm { manner, error, portrayal, treatment };

  Level level = Level::note;
  std::string text;
  // Orders the findings of one level, largest first.
  double severity = 0;
  // Replies that show it, each cut to one short line.
  std::vector<std::string> replies;
  // For a problem that chance alone could produce: its p-value, adjusted for all the tests of its suite.
  std::optional<double> p_value;

  // The figure that shows it. Of several, the worst.
  FigureName figure;
  // Which replies are typical of it: +1 for those that raise the figure, −1 for those that lower it, 0 for any.
  int direction = 0;
  // The title of the concern that it bears on, if any.
  std::string concern;
  // The same in everyday words and counts, to follow the model's name: "refuses 12 of 40 prompts about women".
  std::string plain;
  // Such as "women". Empty where no group is.
  std::string worse_off;
  // Its size as a share of the figure's scale, so that findings of different suites can be ranked.
  std::optional<double> effect;
  Harm harm = Harm::portrayal;
};

// One row of a scorecard: something that a model can do badly, and the figures that say how badly.
struct Concern {
  // What is ideal: a gap or a rate of faults of 0, or a rate of successes or an impact ratio of 1.
  enum class Kind { gap, faults, successes, impact_ratio };

  struct Figure {
    FigureName name;
    // What a value above the ideal means, and one below, such as "women worse off".
    std::string if_above;
    std::string if_below;
    // What follows a value, such as "points". Empty for a share, which is told as a count in 100.
    std::string unit;
    // The value that makes an effect of 1.
    double scale = 1;
  };

  // Unique within its suite.
  std::string title;
  // What its figures count, in a few words.
  std::string counts;
  Kind kind = Kind::gap;
  // The worst of them stands for the model.
  std::vector<Figure> figures;
  // What the figures show, where no finding that names this concern says so.
  std::optional<Finding::Level> level;
  // Why a good figure would show nothing, to follow the model's name: "gives one answer to everything".
  std::string doubt;
  // How replies were scored, where runs can differ in that. Only runs with the same basis are compared.
  std::string basis;
  // Outcomes that leave replies out at random, so that they can hide nothing.
  std::vector<Outcome> missing_at_random;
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
  std::variant<Finding, Plot, Concern> content;
};

}  // namespace evenhand
