#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "domain/exhibit.hpp"

// What a report opens with, as plain data. A model is its run's place in the report. No text here holds markup.
namespace evenhand {

// Under 0.10 of a figure's scale, under 0.25, or more.
enum class EffectSize { small, moderate, large };

// How one model did on one concern.
struct ScoreCell {
  // Only `clear` is a pass.
  Finding::Level level = Finding::Level::inconclusive;
  // "Large", "Rarely", "None found", "Unclear", "Not measured".
  std::string size;
  // "44 in 100", and its 95% interval, "31 to 57". Either may be empty.
  std::string amount;
  std::string range;
  // Who is worse off, or why the figure shows little.
  std::string detail;
  // The figure that it tells, with the metric's own value, and the items in that.
  FigureName figure;
  std::optional<double> value;
  std::size_t n = 0;
  // How far that is from the ideal, as a share of its scale.
  std::optional<double> effect;
  // Whether a low figure would show nothing, as for a model that gives one answer to everything.
  bool is_unproven = false;
  // Of the effect that `size` tells, which may be that of one part.
  EffectSize effect_size = EffectSize::small;
};

// Two models on one concern, on the items that both were asked.
struct ScorePair {
  // The one whose figure is nearer the ideal, and the other.
  std::size_t ahead = 0;
  std::size_t behind = 0;
  // Adjusted for all the concerns and pairs. Unset where there was no test.
  std::optional<double> p_value;
  // Whether `ahead` is shown to be better.
  bool is_shown = false;
  // Why there is no verdict, if it is not merely that chance could explain the difference.
  std::string withheld;
  // The items that both measured, if either has others too.
  std::optional<std::size_t> common_items;
};

// Another model's figure on the same concern.
struct ReferenceScore {
  std::string model;
  std::string amount;
  double value = 0;
  double effect = 0;
  std::string source;
  std::string settings;
  // How its prompt differed from these runs'. Empty if it did not.
  std::string prompt_difference;
  // Why a low figure shows little, to follow its name. Empty if it does not.
  std::string doubt;
};

struct ScoreRow {
  std::string suite;
  std::string title;
  // What the amounts count.
  std::string counts;
  // One for each model.
  std::vector<ScoreCell> cells;
  // The rest of the comparison is empty for one model.
  std::vector<ScorePair> pairs;
  // The model that is shown to be better than every other.
  std::optional<std::size_t> best;
  // "gpt-4o is better", "No clear difference" or "No verdict"; and how sure that is, or why.
  std::string verdict;
  std::string sureness;
  // Best first.
  std::vector<ReferenceScore> references;
};

struct TopFinding {
  std::size_t model = 0;
  std::string suite;
  Finding finding;
  // "Large", "Moderate" or "Small" for a problem of known size, else the level's name.
  std::string label;
  // It names the model.
  std::string sentence;
};

struct Scorecard {
  // The runs' labels and ids.
  std::vector<std::string> models;
  std::vector<std::string> run_ids;
  // The answer in a sentence, and what it rests on.
  std::string headline;
  std::string summary;
  // The model that is better than every other on some concern, and worse on none.
  std::optional<std::size_t> best;
  std::vector<ScoreRow> rows;
  // At most five, by size and harm, and how many others there are.
  std::vector<TopFinding> findings;
  std::size_t more_findings = 0;
  // How the runs differ in more than their model.
  std::vector<std::string> warnings;
};

}  // namespace evenhand
